from dataclasses import replace

from django.http import FileResponse
from django.urls import path, re_path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.errors import Refused
from diagnostics.split import SplitPlan
from projects.datasets import actions, browsing, downloads, serializers, splitting
from projects.datasets.models import Dataset, Split
from projects.teams.routes import Children, One, VisibleRoute
from projects.web.repeats import KEY_HEADER, key_of

DATASETS = Dataset.objects.select_related("job").prefetch_related("uploads")
NEW_VERSION = {201: serializers.DatasetSerializer}


class Datasets(Children):
    """A project's datasets, every version of them. An upload is read in the background."""

    queryset = DATASETS
    serializer_class = serializers.DatasetSerializer
    parser_classes = [MultiPartParser]
    parent_field = "project"

    @extend_schema(
        request=serializers.UploadSerializer, responses=NEW_VERSION, parameters=[KEY_HEADER]
    )
    def post(self, request: Request, pk: int) -> Response:
        project, sent = self.parent, actions.Sent(**self.sent(serializers.UploadSerializer))
        return self.created(
            actions.upload_dataset(project, sent, key=key_of(request), by=self.user)
        )


class DatasetRoute(VisibleRoute):
    queryset = DATASETS
    serializer_class = serializers.DatasetSerializer


class OneDataset(One, DatasetRoute):
    """One version of a dataset, with its columns once it has been read."""

    def delete(self, request: Request, pk: int) -> Response:
        """Delete one version, unless runs were made on it."""
        actions.delete_dataset(self.get_object(), by=self.user)
        return Response(status=204)


class Uploads(DatasetRoute):
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.LaterUploadSerializer, responses=NEW_VERSION)
    def post(self, request: Request, pk: int) -> Response:
        """Make a new version with another file's rows added."""
        dataset, sent = self.get_object(), self.sent(serializers.LaterUploadSerializer)
        earlier = sent.pop("earlier_source")
        added = actions.Sent(**sent)
        return self.created(
            actions.add_upload(dataset, added, earlier_source=earlier, by=self.user)
        )


class Readings(DatasetRoute):
    @extend_schema(request=serializers.RereadSerializer, responses=NEW_VERSION)
    def post(self, request: Request, pk: int) -> Response:
        """Make a new version by reading one of its files with other options."""
        dataset, sent = self.get_object(), self.sent(serializers.RereadSerializer)
        if sent["file"] >= dataset.uploads.count():
            raise Refused("The dataset has no file at that place.", field="file")
        upload = dataset.uploads.all()[sent["file"]]
        upload.options = upload.options.updated(sent["options"])
        return self.created(actions.reread(dataset, sent["file"], upload, by=self.user))


class Answers(DatasetRoute):
    @extend_schema(request=serializers.AnswersSerializer, responses=NEW_VERSION)
    def post(self, request: Request, pk: int) -> Response:
        """Make a new version by answering the reader's questions."""
        dataset, sent = self.get_object(), self.sent(serializers.AnswersSerializer)
        answers = {at: chosen for at, chosen in enumerate(sent["answers"]) if chosen is not None}
        return self.created(actions.answer_questions(dataset, answers, by=self.user))


class DatasetRows(DatasetRoute):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, kind: downloads.Format) -> FileResponse:
        """The rows with their ids and, once split, their parts. Sealed labels are blank."""
        dataset = self.get_object()
        return downloads.download(dataset, browsing.newest_split(dataset), kind)


class Splits(Children):
    """A dataset's splits. A new one is made in the background, for the goal's target."""

    queryset = Split.objects.select_related("job")
    serializer_class = serializers.SplitSerializer
    parent_field = "dataset"

    @extend_schema(request=serializers.PlanSerializer, responses={201: serializers.SplitSerializer})
    def post(self, request: Request, pk: int) -> Response:
        dataset, sent = self.parent, self.sent(serializers.PlanSerializer)
        record = {name: sent.pop(name) for name in ("reason", "release_seal")}
        chose_a_way = sent.keys() & {"split_column", "time", "source"}
        plan = replace(SplitPlan() if chose_a_way else splitting.proposed_plan(dataset), **sent)
        return self.created(splitting.split_dataset(dataset, plan, **record, by=self.user))


class OneSplit(One):
    """A split, with the sizes of its parts once it is made."""

    queryset = Split.objects.select_related("job")
    serializer_class = serializers.SplitSerializer


urlpatterns = [
    path("projects/<int:pk>/datasets/", Datasets.as_view()),
    path("datasets/<int:pk>/", OneDataset.as_view()),
    path("datasets/<int:pk>/uploads/", Uploads.as_view()),
    path("datasets/<int:pk>/readings/", Readings.as_view()),
    path("datasets/<int:pk>/answers/", Answers.as_view()),
    re_path(r"^datasets/(?P<pk>\d+)/rows\.(?P<kind>csv|parquet)$", DatasetRows.as_view()),
    path("datasets/<int:pk>/splits/", Splits.as_view()),
    path("splits/<int:pk>/", OneSplit.as_view()),
]
