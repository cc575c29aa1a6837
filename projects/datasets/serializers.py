from functools import cached_property
from typing import Any
from uuid import UUID

from rest_framework import serializers

from diagnostics.reading import ReadOptions
from projects.datasets.models import Split, Upload
from projects.datasets.seal import GivenNames, given_names, sealed_columns, sealing_splits
from projects.jobs.serializers import WorkedSerializer
from projects.web.fields import Typed


class ColumnSerializer(serializers.Serializer[object]):
    name = serializers.CharField()
    type = serializers.CharField()
    missing = serializers.IntegerField(allow_null=True, help_text="Null for a sealed target.")
    distinct = serializers.IntegerField()
    mean = serializers.FloatField(allow_null=True, help_text="Null for a sealed target.")


class FileSerializer(serializers.Serializer[Upload]):
    name = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    part = serializers.CharField()
    options = serializers.DictField(source="stored_options")
    reading = serializers.DictField(source="stored_reading", allow_null=True)


class DatasetSerializer(WorkedSerializer):
    name = serializers.CharField()
    version = serializers.IntegerField()
    parent = serializers.IntegerField(source="parent_id", allow_null=True)  # type: ignore[assignment]
    change = serializers.CharField()
    rows = serializers.IntegerField(allow_null=True)
    columns = ColumnSerializer(source="shown_columns", many=True)
    notes = serializers.ListField(child=serializers.CharField())
    questions = serializers.ListField(source="stored_questions", child=serializers.DictField())
    files = FileSerializer(source="uploads", many=True)

    def to_representation(self, dataset: Any) -> dict[str, Any]:
        shown = super().to_representation(dataset)
        if dataset.lineage not in self._histories:
            self._histories[dataset.lineage] = sealing_splits(dataset), given_names(dataset)
        # Both figures count the test rows, so the other rows' labels would give theirs away.
        sealed = sealed_columns(dataset, *self._histories[dataset.lineage])
        for column in shown["columns"]:
            if column["name"] in sealed:
                column.update(mean=None, missing=None)
        return shown

    @cached_property
    def _histories(self) -> dict[UUID, tuple[list[Split], GivenNames]]:
        """By lineage, since a list of datasets is mostly versions of a few."""
        return {}


class UploadSerializer(serializers.Serializer[object]):
    file = serializers.FileField()
    source = serializers.CharField(max_length=100, required=False, allow_blank=True)  # type: ignore[assignment]
    part = serializers.ChoiceField(["train", "train_dev", "dev", "test"], required=False)
    options = Typed(ReadOptions, required=False, help_text="How to read it, as JSON.")


class LaterUploadSerializer(UploadSerializer):
    earlier_source = serializers.CharField(max_length=100, default="", allow_blank=True)


class RereadSerializer(serializers.Serializer[object]):
    file = serializers.IntegerField(min_value=0, default=0, help_text="Its place in `files`.")
    options = Typed(ReadOptions, help_text="Laid over the options that the file has.")


class AnswersSerializer(serializers.Serializer[object]):
    answers = serializers.ListField(
        child=serializers.IntegerField(min_value=0, allow_null=True),
        help_text="For each of `questions`, the place of the chosen answer, or null.",
    )


class SplitSerializer(WorkedSerializer):
    dataset = serializers.IntegerField(source="dataset_id")
    target = serializers.DictField(source="stored_target")
    plan = serializers.DictField(source="stored_plan")
    reason = serializers.CharField()
    releases_seal = serializers.BooleanField()
    left_out = serializers.ListField(child=serializers.CharField())
    sizes = serializers.DictField(child=serializers.IntegerField())
    findings = serializers.ListField(source="stored_findings", child=serializers.DictField())
    notes = serializers.ListField(child=serializers.CharField())


class PlanSerializer(serializers.Serializer[object]):
    split_column = serializers.CharField(required=False, allow_null=True)
    group = serializers.CharField(required=False, allow_null=True)
    time = serializers.CharField(required=False, allow_null=True)
    source = serializers.ListField(  # type: ignore[assignment]
        child=serializers.CharField(),
        min_length=2,
        max_length=2,
        required=False,
        allow_null=True,
        help_text="A column, and its value that marks the target distribution.",
    )
    dev = serializers.FloatField(required=False, allow_null=True, help_text="A share of the rows.")
    test = serializers.FloatField(required=False, allow_null=True, help_text="0 for no test part.")
    train_dev = serializers.FloatField(required=False, allow_null=True)
    seed = serializers.IntegerField(min_value=0, max_value=2**32 - 1, required=False)
    reason = serializers.CharField(default="", allow_blank=True, max_length=2_000)
    release_seal = serializers.BooleanField(
        default=False, help_text="Lets earlier test rows leave test. It is recorded."
    )
