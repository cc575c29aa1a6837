from django.urls import path

from serving import trying, views
from serving.batches import views as batches
from serving.export.views import export

app_name = "serving"

urlpatterns = [
    path("runs/<int:pk>/deploy/", views.deploy, name="deploy"),
    path("runs/<int:pk>/export.zip", export, name="export"),
    path("deployments/<int:pk>/", views.detail, name="detail"),
    path("deployments/<int:pk>/versions/", views.versions, name="versions"),
    path("deployments/<int:pk>/versions/<int:number>/", views.switch, name="switch"),
    path("deployments/<int:pk>/access/", views.access, name="access"),
    path("deployment-keys/<int:pk>/revoke/", views.revoke_key, name="revoke-key"),
    path("deployments/<int:pk>/stop/", views.set_stopped, {"stopped": True}, name="stop"),
    path("deployments/<int:pk>/restart/", views.set_stopped, {"stopped": False}, name="restart"),
    path("deployments/<int:pk>/openapi.json", views.openapi, name="openapi"),
    path("deployments/<int:pk>/try/", trying.page, name="try"),
    path("deployments/<int:pk>/ticket/", trying.ticket, name="ticket"),
    *batches.urlpatterns,
]
