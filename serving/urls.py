from django.urls import path

from serving import views

app_name = "serving"

urlpatterns = [
    path("runs/<int:pk>/deploy/", views.deploy, name="deploy"),
    path("deployments/<int:pk>/", views.detail, name="detail"),
    path("deployments/<int:pk>/key/", views.replace_key, name="replace-key"),
    path("deployments/<int:pk>/stop/", views.switch, {"stopped": True}, name="stop"),
    path("deployments/<int:pk>/restart/", views.switch, {"stopped": False}, name="restart"),
]
