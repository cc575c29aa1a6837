from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.teams.routes import Children, One, VisibleRoute
from serving import actions
from serving.models import Deployment


class DeploymentSerializer(serializers.ModelSerializer[Deployment]):
    predict_url = serializers.URLField(read_only=True)

    class Meta:
        model = Deployment
        fields = ["id", "project", "run", "number", "version", "predict_url", "stopped", "created"]
        read_only_fields = fields


class DeploymentWithKeySerializer(DeploymentSerializer):
    key = serializers.SerializerMethodField(help_text="Shown this once.")

    class Meta(DeploymentSerializer.Meta):
        fields = [*DeploymentSerializer.Meta.fields, "key"]

    def get_key(self, deployment: Deployment) -> str:
        return str(self.context["key"])


def _with_key(deployment: Deployment, key: str) -> Response:
    shown = DeploymentWithKeySerializer(deployment, context={"key": key})
    return Response(shown.data, status=201, headers={"Cache-Control": "no-store"})


class Deployments(VisibleRoute):
    queryset = Deployment.objects.all()
    serializer_class = DeploymentSerializer


class OfProject(Deployments, Children):
    """A project's deployments, newest first."""

    parent_field = "project"


class OfRun(Deployments, Children):
    """A run's deployments, newest first."""

    parent_field = "run"

    @extend_schema(request=None, responses={201: DeploymentWithKeySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Serve a finished run's model at a new address, under a new key."""
        return _with_key(*actions.deploy(self.parent, by=self.user))


class OneDeployment(Deployments, One):
    """A deployment, without its key."""


class Key(Deployments):
    @extend_schema(request=None, responses={201: DeploymentWithKeySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Replace the key. The old one stops working within five seconds."""
        deployment = self.get_object()
        return _with_key(deployment, actions.replace_key(deployment, by=self.user))


class Switch(Deployments):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int, stopped: bool) -> Response:
        """Stop or restart, within five seconds. The address and the key stay the same."""
        deployment = self.get_object()
        actions.set_stopped(deployment, stopped, by=self.user)
        return Response(self.get_serializer(deployment).data)


urlpatterns = [
    path("projects/<int:pk>/deployments/", OfProject.as_view()),
    path("runs/<int:pk>/deployments/", OfRun.as_view()),
    path("deployments/<int:pk>/", OneDeployment.as_view()),
    path("deployments/<int:pk>/key/", Key.as_view()),
    path("deployments/<int:pk>/stop/", Switch.as_view(), {"stopped": True}),
    path("deployments/<int:pk>/restart/", Switch.as_view(), {"stopped": False}),
]
