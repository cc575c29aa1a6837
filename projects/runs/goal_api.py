from dataclasses import replace
from typing import Any, get_args

from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.goal import Average, Cost, Limit, Metric, Pinned, Reference
from diagnostics.goal_setting import check_goal, propose_goal
from projects.jobs.models import Job
from projects.runs import goals
from projects.teams.access import require
from projects.teams.models import Goal
from projects.teams.routes import Children, One
from projects.web.fields import Typed

_METRIC_OPTIONS = ("positive", "average", "beta", "costs", "weight", "group", "over")


@extend_schema_field(
    {"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}
)
class TargetField(serializers.ListField):
    """A column, or a list of yes/no columns."""

    child = serializers.CharField(trim_whitespace=False)

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value(data if isinstance(data, list) else [data])

    def to_representation(self, data: Any) -> Any:
        return list(data.columns) if data.labels else data.column


class GoalSerializer(serializers.Serializer[Goal]):
    id = serializers.IntegerField()
    number = serializers.IntegerField()
    target = TargetField(source="value.target")
    task = serializers.CharField(source="value.target.task")
    metric = serializers.CharField(source="value.metric.name")
    details = serializers.DictField(source="stored")
    reason = serializers.CharField()
    created = serializers.DateTimeField()
    status = serializers.CharField(help_text="Of rescoring the runs under this goal.")
    job = serializers.IntegerField(allow_null=True)


class NewGoalSerializer(serializers.Serializer[object]):
    """A whole goal: nothing is kept from the version before."""

    target = TargetField()
    task = serializers.ChoiceField(
        ["binary", "multiclass", "regression", "multilabel"], required=False, allow_null=True
    )
    metric = serializers.CharField(required=False, allow_null=True)
    positive = serializers.CharField(required=False, allow_null=True, trim_whitespace=False)
    average = serializers.ChoiceField(get_args(Average), required=False, allow_null=True)
    beta = serializers.FloatField(required=False)
    costs = Typed(tuple[Cost, ...], required=False)
    weight = serializers.CharField(required=False, allow_null=True, trim_whitespace=False)
    group = serializers.CharField(required=False, allow_null=True, trim_whitespace=False)
    over = serializers.ChoiceField(["mean", "worst"], required=False)
    reference = serializers.FloatField(
        required=False, allow_null=True, help_text="The best known error, as a fraction."
    )
    references = Typed(tuple[Reference, ...], default=())
    pinned = Typed(tuple[Pinned, ...], default=())
    limits = Typed(tuple[Limit, ...], default=())
    reason = serializers.CharField(default="", allow_blank=True, max_length=2_000)


_RESCORING = Job.objects.filter(
    kind=goals.RESCORE, project=OuterRef("project"), subject_id=OuterRef("pk")
)
_GOALS = Goal.objects.annotate(
    job=Subquery(_RESCORING.values("pk")[:1]),
    status=Coalesce(Subquery(_RESCORING.values("status")[:1]), Value("done")),
)


class OneGoal(One):
    """One version of a project's goal."""

    queryset = _GOALS
    serializer_class = GoalSerializer


class Goals(Children):
    """The versions of a project's goal, newest first. A new one rescores every run."""

    queryset = _GOALS
    serializer_class = GoalSerializer
    parent_field = "project"

    @extend_schema(request=NewGoalSerializer, responses={201: GoalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        require(self.user, self.parent, "edit")
        sent, table = self.sent(NewGoalSerializer), goals.dataset_for_goal(self.parent).load()
        basics = {name: sent.get(name) for name in ("task", "metric", "reference")}
        proposed = propose_goal(table, sent["target"], **basics)
        options = {name: sent[name] for name in _METRIC_OPTIONS if name in sent}
        goal = replace(
            proposed,
            metric=Metric(proposed.metric.name, **options),
            references=proposed.references + sent["references"],
            pinned=sent["pinned"],
            limits=sent["limits"],
        )
        made = goals.set_goal(
            self.parent, check_goal(table, goal), reason=sent["reason"], by=self.user
        )
        return self.created(made)
