from django.urls import path

from projects.courses import views

app_name = "courses"
urlpatterns = [
    path("courses/new/", views.new_course, name="new"),
    path("courses/<int:pk>/settings/", views.settings, name="settings"),
    path("courses/<int:pk>/archive/", views.archive, name="archive"),
]
