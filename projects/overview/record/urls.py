from django.urls import path

from projects.overview.record import views

app_name = "record"
urlpatterns = [
    path("projects/<int:pk>/timeline/", views.timeline, name="timeline"),
    path("projects/<int:pk>/report.html", views.report, name="report"),
    path("projects/<int:pk>/export.zip", views.export, name="export"),
]
