from typing import get_args

from django.http import HttpResponse
from django.urls import path, re_path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.private.results import Kind
from projects.runs.models import Run
from projects.runs.outside.api import SentPredictionsSerializer
from projects.runs.private.actions import send_results
from projects.runs.private.models import Parcel
from projects.runs.private.showing import file_response
from projects.teams.routes import Children, One, VisibleRoute
from projects.web.repeats import KEY, KEY_HEADER


class SentResultsSerializer(SentPredictionsSerializer):
    drop = None  # type: ignore[assignment]
    files = serializers.FileField(required=False, help_text="A zip of images or sounds, by id.")
    task = serializers.CharField(required=False, help_text=f"One of {', '.join(get_args(Kind))}.")
    metric = serializers.CharField(required=False, max_length=200)
    reference = serializers.FloatField(
        required=False, min_value=0, help_text="The best known error as a fraction, or mean loss."
    )
    # A multipart body that leaves a plain boolean out would say false, and overrule the file.
    new_split = serializers.BooleanField(required=False, allow_null=True)


class ParcelSerializer(serializers.Serializer[Parcel]):
    id = serializers.IntegerField()
    status = serializers.CharField()
    error = serializers.CharField()
    job = serializers.IntegerField(source="job_id")
    run = serializers.IntegerField(source="run_id", allow_null=True, help_text="Once it is done.")


class OneParcel(One):
    """Results that were sent, with their run once they have been read."""

    queryset = Parcel.objects.select_related("job")
    serializer_class = ParcelSerializer


class Parcels(Children):
    """The results that a team has sent in place of its data."""

    queryset = Parcel.objects.select_related("job")
    serializer_class = ParcelSerializer
    parent_field = "project"
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=SentResultsSerializer,
        responses={201: ParcelSerializer},
        parameters=[KEY_HEADER],
    )
    def post(self, request: Request, pk: int) -> Response:
        """Makes a run in the background, with a dataset, goal and split if it needs them."""
        project, given = self.parent, self.sent(SentResultsSerializer)
        given["key"] = request.headers.get(KEY)
        file, files = given.pop("file"), given.pop("files", None)
        return self.created(send_results(project, file, files, given, by=self.user))


class RowFile(VisibleRoute):
    queryset = Run.objects.all()

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, row: str, kind: str) -> HttpResponse:
        """The image or sound that came with a row of a run on private data."""
        return file_response(request, self.get_object(), int(row), kind)


urlpatterns = [
    path("projects/<int:pk>/results/", Parcels.as_view()),
    path("results/<int:pk>/", OneParcel.as_view()),
    re_path(r"^runs/(?P<pk>\d+)/rows/(?P<row>\d{1,12})/(?P<kind>image|sound)$", RowFile.as_view()),
]
