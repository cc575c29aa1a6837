import msgspec
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics import limits
from projects.runs.actions import run_in
from projects.runs.transfer.overlay import overlay_of, usual_choice, with_curves
from projects.teams.models import Project
from projects.teams.routes import VisibleRoute


class ChosenRunsSerializer(serializers.Serializer[object]):
    runs = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**62),
        max_length=limits.OVERLAID_CURVES,
        required=False,
        help_text="Ids. By default the best run from scratch, by transfer and from outside.",
    )


class LearningCurves(VisibleRoute):
    queryset = Project.objects.all()

    @extend_schema(parameters=[ChosenRunsSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """Several runs' learning curves, and where the best one's crosses each other's."""
        project, query = self.get_object(), ChosenRunsSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        ids = set(query.validated_data.get("runs", ()))
        runs = [run_in(project, it, field="runs") for it in ids]
        runs = runs or usual_choice(list(with_curves(project).listed().best_first()))
        if not runs:
            return Response({"metric": None, "curves": [], "crossings": []})
        overlay = overlay_of(runs, self.user)
        curves = [
            {
                "run": run.pk,
                "name": it.name,
                "points": it.curve.points,
                "forecast": it.curve.forecast,
            }
            for run, it in zip(overlay.runs, overlay.lines, strict=True)
        ]
        found = {"metric": overlay.metric, "curves": curves, "crossings": overlay.crossings}
        return Response(msgspec.to_builtins(found))


urlpatterns = [path("projects/<int:pk>/learning-curves/", LearningCurves.as_view())]
