from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.goal import propose_goal
from diagnostics.recipe import Recipe
from projects.jobs.serializers import WorkedSerializer
from projects.runs import actions, goals
from projects.runs.models import Run, TestLook
from projects.runs.rows import predicted_rows
from projects.teams.access import require
from projects.teams.models import Goal
from projects.teams.routes import Children, One, VisibleRoute


class GoalSerializer(serializers.Serializer[Goal]):
    id = serializers.IntegerField()
    number = serializers.IntegerField()
    target = serializers.CharField(source="value.target.column")
    task = serializers.CharField(source="value.target.task")
    metric = serializers.CharField(source="value.metric.name")
    details = serializers.DictField(source="stored")
    reason = serializers.CharField()
    created = serializers.DateTimeField()


class NewGoalSerializer(serializers.Serializer[object]):
    target = serializers.CharField(trim_whitespace=False)
    task = serializers.ChoiceField(
        ["binary", "multiclass", "regression"], required=False, allow_null=True
    )
    metric = serializers.CharField(required=False, allow_null=True)
    reference = serializers.FloatField(
        required=False, allow_null=True, help_text="The best known error, as a fraction."
    )
    reason = serializers.CharField(default="", allow_blank=True, max_length=2_000)


class RunSummarySerializer(WorkedSerializer):
    split = serializers.IntegerField(source="split_id")
    model = serializers.CharField(source="recipe.model")
    params = serializers.DictField(source="recipe.params")
    drop = serializers.ListField(source="recipe.drop", child=serializers.CharField())
    seed = serializers.IntegerField(source="recipe.seed")
    hypothesis = serializers.CharField()
    verdict = serializers.CharField(source="evaluation.verdict", allow_null=True)
    dev_error = serializers.FloatField(source="evaluation.dev_error", allow_null=True)


class RunSerializer(RunSummarySerializer):
    report = serializers.JSONField(source="evaluation.stored", allow_null=True)


class NewRunSerializer(serializers.Serializer[object]):
    model = serializers.CharField()
    params = serializers.DictField(required=False, allow_null=True)
    drop = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    curve = serializers.BooleanField(required=False)
    seed = serializers.IntegerField(min_value=0, max_value=2**32 - 1, required=False)
    hypothesis = serializers.CharField(default="", allow_blank=True, max_length=2_000)


class PartSerializer(serializers.Serializer[object]):
    part = serializers.ChoiceField(["train", "train_dev", "dev", "test"], default="dev")


class PredictionSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField()
    inputs = serializers.DictField(help_text="A valid row for /predict.")
    actual = serializers.JSONField()
    predicted = serializers.JSONField()
    probabilities = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class TestLookSerializer(serializers.Serializer[TestLook]):
    id = serializers.IntegerField()
    run = serializers.IntegerField(source="run_id")
    metric = serializers.CharField(source="goal.value.metric.name")
    error = serializers.DictField(source="stored_error")
    by = serializers.EmailField(source="by.email", allow_null=True)
    created = serializers.DateTimeField()


class Goals(Children):
    """The versions of a project's goal, newest first. A new one rescores every run."""

    queryset = Goal.objects.all()
    serializer_class = GoalSerializer
    parent_field = "project"

    @extend_schema(request=NewGoalSerializer, responses={201: GoalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        require(self.user, self.parent, "edit")
        sent = self.sent(NewGoalSerializer)
        reason = sent.pop("reason")
        goal = propose_goal(goals.dataset_for_goal(self.parent).load(), **sent)
        return self.created(goals.set_goal(self.parent, goal, reason=reason, by=self.user))


class Runs(Children):
    """A split's runs. A new one trains in the background."""

    queryset = Run.objects.listed()
    serializer_class = RunSummarySerializer
    parent_field = "split"

    @extend_schema(request=NewRunSerializer, responses={201: RunSummarySerializer})
    def post(self, request: Request, pk: int) -> Response:
        split, sent = self.parent, self.sent(NewRunSerializer)
        hypothesis = sent.pop("hypothesis")
        given = {name: value for name, value in sent.items() if value is not None}
        recipe = Recipe(**{"drop": split.left_out} | given)
        return self.created(actions.start_run(split, recipe, hypothesis=hypothesis, by=self.user))


class OneRun(One):
    queryset = Run.objects.select_related("job", "evaluation")
    serializer_class = RunSerializer


class Predictions(VisibleRoute):
    queryset = Run.objects.in_full()
    serializer_class = PredictionSerializer

    @extend_schema(parameters=[PartSerializer], responses=PredictionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each row of one part. Test is refused until the team has spent its look on this run."""
        run, query = self.get_object(), PartSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        page = self.paginate_queryset(predicted_rows(run, query.validated_data["part"]))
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
    path("projects/<int:pk>/goals/", Goals.as_view()),
    path("splits/<int:pk>/runs/", Runs.as_view()),
    path("runs/<int:pk>/", OneRun.as_view()),
    path("runs/<int:pk>/predictions/", Predictions.as_view()),
    path("runs/<int:pk>/test-looks/", TestLooks.as_view()),
]
