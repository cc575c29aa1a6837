from typing import Any

import msgspec
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.jobs.serializers import WorkedSerializer
from projects.runs.inside import actions
from projects.runs.inside.models import Inspection
from projects.teams.routes import Children, One


class InspectionSummarySerializer(WorkedSerializer):
    run = serializers.IntegerField(source="run_id")
    row = serializers.IntegerField(allow_null=True)


class InspectionSerializer(InspectionSummarySerializer):
    result = serializers.SerializerMethodField(help_text="Its pictures are in base64.")

    def get_result(self, inspection: Inspection) -> dict[str, Any] | None:
        result: dict[str, Any] | None = msgspec.to_builtins(actions.result_of(inspection))
        return result


class NewInspectionSerializer(serializers.Serializer[object]):
    row = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=0,
        max_value=2**62,
        help_text="The id of one row whose image to explain.",
    )


class Inspections(Children):
    """Looks inside a run's model: heat maps, filters and top words. Made in the background."""

    queryset = Inspection.objects.select_related("job").order_by("-number")
    serializer_class = InspectionSummarySerializer
    parent_field = "run"

    @extend_schema(request=NewInspectionSerializer, responses={201: InspectionSummarySerializer})
    def post(self, request: Request, pk: int) -> Response:
        run, row = self.parent, self.sent(NewInspectionSerializer)["row"]
        return self.created(actions.start_inspection(run, row=row, by=self.user))


class OneInspection(One):
    """A look inside a model, with its result once it is done."""

    queryset = Inspection.objects.select_related("job", "run__split__dataset")
    serializer_class = InspectionSerializer


urlpatterns = [
    path("runs/<int:pk>/inspections/", Inspections.as_view()),
    path("inspections/<int:pk>/", OneInspection.as_view()),
]
