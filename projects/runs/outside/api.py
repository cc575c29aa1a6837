from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path, re_path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from projects.datasets.downloads import Format
from projects.datasets.models import Split
from projects.runs.models import Run
from projects.runs.outside import actions, downloads
from projects.runs.serializers import NOTE_LENGTH, RunSummarySerializer
from projects.teams.routes import VisibleRoute
from projects.web.fields import Typed
from projects.web.repeats import KEY, KEY_HEADER


class SentPredictionsSerializer(serializers.Serializer[object]):
    file = serializers.FileField()
    name = serializers.CharField(required=False, max_length=200)
    params = Typed(dict[str, object], required=False, help_text="A JSON object.")
    losses = Typed(list[float | None], required=False, help_text="By epoch, as a JSON list.")
    commit = serializers.CharField(required=False, max_length=200)
    latency_ms = serializers.FloatField(required=False, min_value=0)
    size_mb = serializers.FloatField(required=False, min_value=0)
    drop = Typed(tuple[str, ...], required=False, help_text="Columns that the model did not read.")
    hypothesis = serializers.CharField(required=False, max_length=NOTE_LENGTH)
    parent_run = serializers.IntegerField(required=False)


class SentPredictions(VisibleRoute):
    queryset = Run.objects.listed()
    serializer_class = RunSummarySerializer
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=SentPredictionsSerializer,
        responses={201: RunSummarySerializer},
        parameters=[KEY_HEADER],
    )
    def post(self, request: Request, pk: int) -> Response:
        """Makes a run of predictions made elsewhere. They are read in the background."""
        split = get_object_or_404(Split.objects.visible_to(self.user), pk=pk)
        given = self.sent(SentPredictionsSerializer)
        given["key"] = request.headers.get(KEY)
        return self.created(actions.send_predictions(split, given.pop("file"), given, by=self.user))


class SplitRows(VisibleRoute):
    queryset = Split.objects.select_related("job", "dataset")

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, kind: Format) -> FileResponse:
        """Every row with its id and its part in this split. Sealed labels are blank."""
        return downloads.download(request, self.get_object(), kind)


urlpatterns = [
    path("splits/<int:pk>/predictions/", SentPredictions.as_view()),
    re_path(r"^splits/(?P<pk>\d+)/rows\.(?P<kind>csv|parquet)$", SplitRows.as_view()),
]
