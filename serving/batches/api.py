from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from projects.jobs.serializers import WorkedSerializer
from projects.teams.routes import Children, One, VisibleRoute
from serving.batches import actions
from serving.models import Batch


class BatchSerializer(WorkedSerializer):
    number = None  # type: ignore[assignment]
    deployment = serializers.IntegerField(source="deployment_id")
    version = serializers.IntegerField(source="version.number")
    name = serializers.CharField()
    rows = serializers.IntegerField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())


class NewBatch(serializers.Serializer[None]):
    file = serializers.FileField()


class Batches(VisibleRoute):
    queryset = Batch.objects.select_related("job", "version")
    serializer_class = BatchSerializer


class OfDeployment(Batches, Children):
    """The files that were sent to be scored, newest first."""

    parent_field = "deployment"
    parser_classes = [MultiPartParser]

    @extend_schema(request=NewBatch, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Score every row of a file in the background, with the version that answers now."""
        return self.created(actions.score_file(self.parent, **self.sent(NewBatch), by=self.user))


class OneBatch(Batches, One):
    """A file that was sent to be scored."""

    def delete(self, request: Request, pk: int) -> Response:
        """Delete the file and its predictions."""
        actions.delete(self.get_object(), by=self.user)
        return Response(status=204)


class Predictions(Batches):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The file's rows, each with its prediction and probabilities."""
        return actions.download(self.get_object())


urlpatterns = [
    path("deployments/<int:pk>/batches/", OfDeployment.as_view()),
    path("batches/<int:pk>/", OneBatch.as_view()),
    path("batches/<int:pk>/predictions.csv", Predictions.as_view()),
]
