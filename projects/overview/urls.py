from django.urls import path

from projects.overview import views

app_name = "overview"
urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<int:pk>/", views.project, name="project"),
]
