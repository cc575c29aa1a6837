from django.urls import path

from projects.overview import course_views, views

app_name = "overview"
urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<int:pk>/", views.project, name="project"),
    path("courses/<int:pk>/", course_views.course, name="course"),
]
