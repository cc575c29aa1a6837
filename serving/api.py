from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.errors import Refused
from projects.runs.models import Run
from projects.teams.routes import Children, One, VisibleRoute
from serving import actions
from serving.batches import api as batches
from serving.export.api import Export
from serving.fitness import document_of
from serving.models import Deployment, Key, Version
from serving.serializers import (
    DeploymentSerializer,
    DeploymentSettings,
    DeploymentWithKeySerializer,
    KeySerializer,
    KeyWithSecretSerializer,
    NewDeployment,
    NewVersion,
    VersionChoice,
    VersionSerializer,
)

SHOWN_ONCE = {"Cache-Control": "no-store"}


class Deployments(VisibleRoute):
    queryset = Deployment.objects.all()
    serializer_class = DeploymentSerializer


class OfProject(Deployments, Children):
    """A project's deployments, newest first."""

    parent_field = "project"


class OfRun(Deployments, Children):
    """The deployments at which a run answers now, newest first."""

    parent_field = "run"

    @extend_schema(request=NewDeployment, responses={201: DeploymentWithKeySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Serve a finished run's model at a new address, under a new key."""
        deployment, key = actions.deploy(self.parent, by=self.user, **self.sent(NewDeployment))
        shown = DeploymentWithKeySerializer(deployment, context={"key": key})
        return Response(shown.data, status=201, headers=SHOWN_ONCE)


class OneDeployment(Deployments, One):
    """A deployment, without its keys."""

    @extend_schema(request=DeploymentSettings)
    def patch(self, request: Request, pk: int) -> Response:
        """Change the rate limit or the allowed origins, within five seconds."""
        deployment = self.get_object()
        kept = {"rate_limit": deployment.rate_limit, "allowed_origins": deployment.allowed_origins}
        actions.configure(deployment, by=self.user, **kept | self.sent(DeploymentSettings))
        return Response(self.get_serializer(deployment).data)


class Document(Deployments):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """The OpenAPI document of this deployment's own address, with its real columns."""
        return Response(document_of(self.get_object()))


class Stopping(Deployments):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int, stopped: bool) -> Response:
        """Stop or restart, within five seconds. The address and the keys stay the same."""
        deployment = self.get_object()
        actions.set_stopped(deployment, stopped, by=self.user)
        return Response(self.get_serializer(deployment).data)


class Switch(Deployments):
    @extend_schema(request=VersionChoice)
    def post(self, request: Request, pk: int) -> Response:
        """Roll back to an earlier version, or forward again."""
        deployment = self.get_object()
        actions.switch(deployment, self.sent(VersionChoice)["version"], by=self.user)
        return Response(self.get_serializer(deployment).data)


class Versions(VisibleRoute):
    queryset = Version.objects.select_related("job")
    serializer_class = VersionSerializer


class VersionsOfDeployment(Versions, Children):
    """A deployment's versions, newest first."""

    parent_field = "deployment"

    @extend_schema(request=NewVersion, responses={201: VersionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Promote a run. Its version takes over once its replay of dev rows is `done`."""
        deployment, sent = self.parent, self.sent(NewVersion)
        run = Run.objects.filter(project=deployment.project, pk=sent.pop("run")).first()
        if run is None:
            raise Refused("This project has no run with that id.", field="run")
        return self.created(actions.promote(deployment, run, by=self.user, **sent))


class OneVersion(Versions, One):
    """A version, with the status of its replay."""


class Keys(VisibleRoute):
    queryset = Key.objects.all()
    serializer_class = KeySerializer


class KeysOfDeployment(Keys, Children):
    """The names and endings of a deployment's keys."""

    parent_field = "deployment"

    @extend_schema(responses={201: KeyWithSecretSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add a key. It works at once."""
        key, secret = actions.add_key(self.parent, **self.sent(KeySerializer), by=self.user)
        shown = KeyWithSecretSerializer(key, context={"key": secret})
        return Response(shown.data, status=201, headers=SHOWN_ONCE)


class OneKey(Keys):
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a key. It stops working within five seconds."""
        actions.revoke_key(self.get_object(), by=self.user)
        return Response(status=204)


urlpatterns = [
    path("projects/<int:pk>/deployments/", OfProject.as_view()),
    path("runs/<int:pk>/deployments/", OfRun.as_view()),
    path("runs/<int:pk>/export.zip", Export.as_view()),
    path("deployments/<int:pk>/", OneDeployment.as_view()),
    path("deployments/<int:pk>/stop/", Stopping.as_view(), {"stopped": True}),
    path("deployments/<int:pk>/restart/", Stopping.as_view(), {"stopped": False}),
    path("deployments/<int:pk>/switch/", Switch.as_view()),
    path("deployments/<int:pk>/versions/", VersionsOfDeployment.as_view()),
    path("deployment-versions/<int:pk>/", OneVersion.as_view()),
    path("deployments/<int:pk>/keys/", KeysOfDeployment.as_view()),
    path("deployment-keys/<int:pk>/", OneKey.as_view()),
    path("deployments/<int:pk>/openapi.json", Document.as_view()),
    *batches.urlpatterns,
]
