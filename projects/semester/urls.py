from django.urls import path

from projects.semester import views

app_name = "semester"
urlpatterns = [
    path("courses/<int:pk>/", views.course, name="course"),
]
