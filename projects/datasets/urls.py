from django.urls import path

from projects.datasets import views

app_name = "datasets"
urlpatterns = [
    path("projects/<int:pk>/data/", views.datasets, name="list"),
    path("datasets/<int:pk>/", views.dataset, name="detail"),
    path("splits/<int:pk>/", views.split, name="split"),
]
