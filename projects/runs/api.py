import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.errors import Refused
from diagnostics.recipe import Recipe
from projects.runs import actions, analysis_api, comparing, goal_api, table, trials
from projects.runs.inside import api as inside_api
from projects.runs.models import Run, RunQuerySet, TestLook
from projects.runs.rows import curves_of, visible_rows
from projects.runs.serializers import (
    AnnotationSerializer,
    FilterSerializer,
    NewRunSerializer,
    PartSerializer,
    PredictionSerializer,
    RunSerializer,
    RunSummarySerializer,
    TestLookSerializer,
    TrialSerializer,
    filter_from,
)
from projects.runs.transfer import api as transfer_api
from projects.teams.routes import Children, One, VisibleRoute
from projects.web.spreadsheets import spreadsheet_response


class Runs(Children):
    """A split's runs. A new one trains in the background."""

    queryset = Run.objects.listed()
    serializer_class = RunSummarySerializer
    parent_field = "split"

    @extend_schema(request=NewRunSerializer, responses={201: RunSummarySerializer})
    def post(self, request: Request, pk: int) -> Response:
        split, sent = self.parent, self.sent(NewRunSerializer)
        hypothesis, parent, gap = (sent.pop(name) for name in ("hypothesis", "parent_run", "gap"))
        if parent is not None:
            parent = actions.run_in(split.project, parent, field="parent_run")
        given = {name: value for name, value in sent.items() if value is not None}
        recipe = Recipe(**{"drop": split.left_out} | given)
        run = actions.start_run(
            split, recipe, hypothesis=hypothesis, parent=parent, gap=gap, by=self.user
        )
        return self.created(run)


@extend_schema(parameters=[FilterSerializer])
class RunTable(Children):
    """A project's runs: the newest split first, and each split's in order of the goal."""

    queryset = Run.objects.all()
    serializer_class = RunSummarySerializer
    parent_field = "project"

    def get_queryset(self) -> RunQuerySet:
        wanted = filter_from(self.request.query_params)
        return table.runs_in_table(self.parent, wanted, self.user)


class RunSheet(RunTable):
    @extend_schema(responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, kind: str = "csv") -> HttpResponse:  # type: ignore[override]
        """The run table as a csv or xlsx file."""
        rows = table.spreadsheet_rows(self.get_queryset(), self.user)
        return spreadsheet_response(f"{self.parent.name} runs", kind, table.HEADS, rows)


class OneRun(One):
    """A run, with its report once it is done."""

    queryset = Run.objects.in_full()
    serializer_class = RunSerializer

    @extend_schema(request=AnnotationSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Stars the run, or writes its note."""
        actions.annotate_run(self.get_object(), **self.sent(AnnotationSerializer), by=self.user)
        return self.retrieve(request)


class Trials(VisibleRoute):
    queryset = Run.objects.in_full()
    serializer_class = RunSummarySerializer

    @extend_schema(request=TrialSerializer, responses={201: RunSummarySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Starts the run that one piece of this run's advice proposes."""
        run = self.get_object()
        trial = trials.advised_trial(run, self.sent(TrialSerializer)["advice"], self.user)
        made = actions.start_run(
            run.split,
            trial.recipe,
            hypothesis=trial.hypothesis,
            parent=run,
            gap=trial.gap,
            by=self.user,
        )
        return self.created(made)


class Comparison(VisibleRoute):
    queryset = Run.objects.in_full()

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int, other: int) -> Response:
        """This run against another: what differed, the paired test, the rows fixed and broken."""
        second = self.get_object()
        first = get_object_or_404(self.get_queryset(), project=second.project, pk=other)
        tested = vars(comparing.paired_test(first, second))
        return Response(
            msgspec.to_builtins(tested | {"differences": comparing.differences(first, second)})
        )


class Curves(VisibleRoute):
    queryset = Run.objects.in_full()

    @extend_schema(parameters=[OpenApiParameter("positive")], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """The points of the ROC, precision-recall and calibration curves, on dev."""
        curves = curves_of(self.get_object(), request.query_params.get("positive"))
        if curves is None:
            raise Refused("These need probabilities, and dev rows both of that class and not.")
        return Response(msgspec.to_builtins(curves))


class Predictions(VisibleRoute):
    queryset = Run.objects.in_full()
    serializer_class = PredictionSerializer

    @extend_schema(parameters=[PartSerializer], responses=PredictionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each row of one part. Test is refused until the team has spent its look on this run."""
        run, query = self.get_object(), PartSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        page = self.paginate_queryset(visible_rows(run, query.validated_data["part"]))
        return self.get_paginated_response([vars(row) for row in page or ()])


class TestLooks(Children):
    """The recorded look at a run's test score. POST spends it."""

    queryset = TestLook.objects.select_related("goal", "by").order_by("id")
    serializer_class = TestLookSerializer
    parent_field = "run"

    @extend_schema(request=None, responses={201: TestLookSerializer})
    def post(self, request: Request, pk: int) -> Response:
        return self.created(actions.reveal_test_score(self.parent, by=self.user))


urlpatterns = [
    path("projects/<int:pk>/goals/", goal_api.Goals.as_view()),
    path("goals/<int:pk>/", goal_api.OneGoal.as_view()),
    path("projects/<int:pk>/runs/", RunTable.as_view()),
    path("projects/<int:pk>/runs.<slug:kind>", RunSheet.as_view()),
    path("projects/<int:pk>/pipelines/", analysis_api.Pipelines.as_view()),
    path("splits/<int:pk>/runs/", Runs.as_view()),
    path("runs/<int:pk>/", OneRun.as_view()),
    path("runs/<int:pk>/trials/", Trials.as_view()),
    path("runs/<int:pk>/against/<int:other>/", Comparison.as_view()),
    path("runs/<int:pk>/curves/", Curves.as_view()),
    path("runs/<int:pk>/analyses/", analysis_api.Analyses.as_view()),
    path("analyses/<int:pk>/", analysis_api.OneAnalysis.as_view()),
    path("runs/<int:pk>/predictions/", Predictions.as_view()),
    path("runs/<int:pk>/test-looks/", TestLooks.as_view()),
    *inside_api.urlpatterns,
    *transfer_api.urlpatterns,
]
