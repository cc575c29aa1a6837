from django.urls import path

from projects.tallies import views

app_name = "tallies"
urlpatterns = [
    path("projects/<int:pk>/tallies/", views.tallies, name="list"),
]
