from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.split import SplitPlan
from projects.datasets import actions
from projects.datasets.models import Dataset, Split
from projects.jobs.serializers import WorkedSerializer
from projects.teams.routes import Children, One


class DatasetSerializer(WorkedSerializer):
    name = serializers.CharField()
    rows = serializers.IntegerField(allow_null=True)
    columns = serializers.ListField(source="stored_columns", child=serializers.DictField())
    notes = serializers.ListField(child=serializers.CharField())


class UploadSerializer(serializers.Serializer[object]):
    file = serializers.FileField()


class SplitSerializer(WorkedSerializer):
    dataset = serializers.IntegerField(source="dataset_id")
    target = serializers.DictField(source="stored_target")
    plan = serializers.DictField(source="stored_plan")
    sizes = serializers.DictField(child=serializers.IntegerField())
    findings = serializers.ListField(source="stored_findings", child=serializers.DictField())
    notes = serializers.ListField(child=serializers.CharField())


class PlanSerializer(serializers.Serializer[object]):
    split_column = serializers.CharField(required=False, allow_null=True)
    group = serializers.CharField(required=False, allow_null=True)
    time = serializers.CharField(required=False, allow_null=True)
    source = serializers.ListField(
        child=serializers.CharField(),
        min_length=2,
        max_length=2,
        required=False,
        allow_null=True,
        help_text="A column, and its value that marks the target distribution.",
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**32 - 1, required=False)


class Datasets(Children):
    """A project's datasets. An upload is read in the background."""

    queryset = Dataset.objects.select_related("job")
    serializer_class = DatasetSerializer
    parser_classes = [MultiPartParser]
    parent_field = "project"

    @extend_schema(request=UploadSerializer, responses={201: DatasetSerializer})
    def post(self, request: Request, pk: int) -> Response:
        project, sent = self.parent, self.sent(UploadSerializer)
        return self.created(actions.upload_dataset(project, **sent, by=self.user))


class OneDataset(One):
    queryset = Dataset.objects.select_related("job")
    serializer_class = DatasetSerializer


class Splits(Children):
    """A dataset's splits. A new one is made in the background, for the goal's target."""

    queryset = Split.objects.select_related("job")
    serializer_class = SplitSerializer
    parent_field = "dataset"

    @extend_schema(request=PlanSerializer, responses={201: SplitSerializer})
    def post(self, request: Request, pk: int) -> Response:
        dataset, sent = self.parent, self.sent(PlanSerializer)
        return self.created(actions.split_dataset(dataset, SplitPlan(**sent), by=self.user))


class OneSplit(One):
    queryset = Split.objects.select_related("job")
    serializer_class = SplitSerializer


urlpatterns = [
    path("projects/<int:pk>/datasets/", Datasets.as_view()),
    path("datasets/<int:pk>/", OneDataset.as_view()),
    path("datasets/<int:pk>/splits/", Splits.as_view()),
    path("splits/<int:pk>/", OneSplit.as_view()),
]
