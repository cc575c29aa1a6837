"""Runs as the API sends and takes them."""

from typing import Any, get_args

from django.http import QueryDict
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from diagnostics.errors import Refused
from diagnostics.estimate import Estimate
from diagnostics.pretrained.choice import FEATURES
from diagnostics.recipe import Claims
from diagnostics.report import Fault, LimitCheck, Stage
from diagnostics.synthesis.plan import Synthesis
from projects.jobs.serializers import WorkedSerializer
from projects.runs.final_test import FinalTest, final_test
from projects.runs.models import Run, TestLook
from projects.runs.reports import outcome_for, report_for, verdict_for
from projects.runs.table import Filter
from projects.web.fields import Typed

NOTE_LENGTH = 2_000


class RunSummarySerializer(WorkedSerializer):
    split = serializers.IntegerField(source="split_id")
    model = serializers.CharField(source="recipe.model")
    params = serializers.DictField(source="recipe.params")
    drop = serializers.ListField(source="recipe.drop", child=serializers.CharField())
    seed = serializers.IntegerField(source="recipe.seed")
    tune_threshold = serializers.BooleanField(source="recipe.tune_threshold")
    features = serializers.CharField(source="recipe.features", allow_null=True)
    embeddings = serializers.DictField(
        child=serializers.IntegerField(),
        allow_null=True,
        help_text="How many were `computed` and `reused`.",
    )
    synthesis = Typed(Synthesis, source="recipe.synthesis", allow_null=True)
    self_reported = Typed(
        Claims, source="recipe.claims", allow_null=True, help_text="Null if it was trained here."
    )
    hypothesis = serializers.CharField()
    starred = serializers.BooleanField()
    note = serializers.CharField()
    parent_run = serializers.IntegerField(source="parent_id", allow_null=True)
    origin = serializers.IntegerField(
        source="origin_id", allow_null=True, help_text="The run whose predictor this one rescores."
    )
    goal = serializers.IntegerField(
        source="evaluation.goal_id", allow_null=True, help_text="The goal that it is scored under."
    )
    verdict = serializers.SerializerMethodField()
    dev_error = serializers.FloatField(source="evaluation.dev_error", allow_null=True)
    rank = serializers.IntegerField(allow_null=True, help_text="Among the runs of its own split.")
    unmet_limits = Typed(tuple[LimitCheck, ...], source="evaluation.unmet", allow_null=True)
    why_not_rescored = serializers.CharField()
    why_not_carried = serializers.CharField()

    def get_verdict(self, run: Run) -> str | None:
        return verdict_for(run, self.context["request"].user)


class FinalTestSerializer(serializers.Serializer[object]):
    error = serializers.DictField(source="look.stored_error")
    metric = serializers.CharField(source="look.goal.value.metric.name")
    gap = Typed(Estimate, allow_null=True)
    stage = Typed(Stage)
    dev_uses = serializers.IntegerField()
    released = serializers.SerializerMethodField(
        help_text="Splits that gave up the seal before the look."
    )

    def get_released(self, final: FinalTest) -> list[int]:
        return [split.pk for split in final.released]


class RunSerializer(RunSummarySerializer):
    report = serializers.SerializerMethodField()
    outcome = serializers.SerializerMethodField(help_text="How it did against `parent_run`.")
    test = serializers.SerializerMethodField(help_text="Null until the look is spent on it.")

    def get_report(self, run: Run) -> dict[str, Any] | None:
        report = report_for(run, self.context["request"].user)
        return report.as_dict() if report else None

    def get_outcome(self, run: Run) -> dict[str, str] | None:
        outcome = outcome_for(run, self.context["request"].user)
        return vars(outcome) if outcome else None

    @extend_schema_field(FinalTestSerializer(allow_null=True))
    def get_test(self, run: Run) -> dict[str, Any] | None:
        final = final_test(run)
        return FinalTestSerializer(final).data if final else None


class NewRunSerializer(serializers.Serializer[object]):
    model = serializers.CharField()
    params = serializers.DictField(required=False, allow_null=True)
    drop = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    curve = serializers.BooleanField(required=False)
    seed = serializers.IntegerField(min_value=0, max_value=2**32 - 1, required=False)
    tune_threshold = serializers.BooleanField(required=False)
    features = serializers.ChoiceField(list(FEATURES), required=False, allow_null=True)
    synthesis = Typed(
        Synthesis, required=False, allow_null=True, help_text='Such as {"blur": 0.03, "copies": 3}.'
    )
    hypothesis = serializers.CharField(default="", allow_blank=True, max_length=NOTE_LENGTH)
    parent_run = serializers.IntegerField(
        default=None, allow_null=True, help_text="The id of the run that this is a change to."
    )
    gap = serializers.ChoiceField(get_args(Fault), default=None, allow_null=True)


class TrialSerializer(serializers.Serializer[object]):
    advice = serializers.IntegerField(min_value=0, help_text="A place in `report.advice`, from 0.")


class AnnotationSerializer(serializers.Serializer[object]):
    starred = serializers.BooleanField(default=None, allow_null=True)
    note = serializers.CharField(required=False, allow_blank=True, max_length=NOTE_LENGTH)


class PartSerializer(serializers.Serializer[object]):
    part = serializers.ChoiceField(["train", "train_dev", "dev", "test"], default="dev")


class PredictionSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField()
    inputs = serializers.DictField(help_text="A valid row for /predict.")
    actual = serializers.JSONField()
    predicted = serializers.JSONField(help_text="In a run of losses, the loss; `actual` is 0.")
    probabilities = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class TestLookSerializer(serializers.Serializer[TestLook]):
    id = serializers.IntegerField()
    run = serializers.IntegerField(source="run_id")
    metric = serializers.CharField(source="goal.value.metric.name")
    error = serializers.DictField(source="stored_error")
    by = serializers.EmailField(source="by.email", allow_null=True)
    created = serializers.DateTimeField()


class FilterSerializer(serializers.Serializer[object]):
    split = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    model = serializers.CharField(required=False, allow_blank=True)
    verdict = serializers.CharField(required=False, allow_blank=True)
    starred = serializers.BooleanField(required=False)
    words = serializers.CharField(
        required=False, allow_blank=True, help_text="In a note or hypothesis."
    )
    newest = serializers.BooleanField(required=False, help_text="Instead of best first.")


def filter_from(query: QueryDict) -> Filter:
    asked = FilterSerializer(data=query)
    if not asked.is_valid():
        name, (message, *_) = next(iter(asked.errors.items()))
        raise Refused(f"{name}: {message}", field=name)
    return Filter(**asked.validated_data)
