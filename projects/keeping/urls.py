from django.urls import path

from projects.keeping import views

app_name = "keeping"
urlpatterns = [
    path("projects/<int:pk>/delete/", views.delete_project, name="delete"),
    path("deleted-projects/<int:pk>/restore/", views.restore_project, name="restore"),
    path("account/export.json", views.export_account, name="export"),
    path("account/erase/", views.erase_account, name="erase"),
]
