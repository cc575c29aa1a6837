import uuid
from collections.abc import Sequence
from functools import cached_property

import msgspec
from django.db import models
from django.urls import reverse

from diagnostics import split as science
from diagnostics.columns import Column
from diagnostics.finding import Finding
from diagnostics.predictions import Baselines
from diagnostics.table import Table
from diagnostics.target import Target
from projects.jobs.models import Worked
from projects.teams.models import Goal, InProject, Numbered


class Dataset(Numbered, Worked):
    """One version of a table. Once read it never changes: a correction is a child of it."""

    name = models.CharField(max_length=255)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    # Shared by all versions of the same data, in which a row id means the same row.
    lineage = models.UUIDField(default=uuid.uuid4, db_index=True)
    format = models.PositiveSmallIntegerField(default=1)

    table_file = models.FileField()
    rows = models.PositiveIntegerField(null=True)
    stored_columns = models.JSONField(default=list)
    notes = models.JSONField(default=list)

    # Only for a task that a course shares: its test labels, which `table_file` does not hold.
    answers_file = models.FileField(blank=True)
    # The goal that the course fixed for that task, for as long as the task is open.
    fixed_goal = models.ForeignKey(Goal, models.SET_NULL, null=True, related_name="+")

    objects = InProject["Dataset"].as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("datasets:detail", args=[self.pk])

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return msgspec.convert(self.stored_columns, tuple[Column, ...])

    @property
    def shared(self) -> bool:
        return bool(self.answers_file)

    def load(self, names: Sequence[str] | None = None) -> Table:
        """With sealed labels in it. To show rows to people, use `seal.visible_table`."""
        with self.table_file.open("rb") as file:
            return Table.load(file, names)


class Upload(models.Model):
    """A file exactly as it was sent."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Split(Numbered, Worked):
    """A dataset divided into parts for one target, with the baselines fitted on it."""

    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="splits")
    format = models.PositiveSmallIntegerField(default=1)
    stored_target = models.JSONField()
    stored_plan = models.JSONField()

    parts_file = models.FileField()
    baselines_file = models.FileField()
    stored_sizes = models.JSONField(default=dict)
    stored_findings = models.JSONField(default=list)
    notes = models.JSONField(default=list)

    objects = InProject["Split"].as_manager()

    def __str__(self) -> str:
        return f"Split {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("datasets:split", args=[self.pk])

    @cached_property
    def target(self) -> Target:
        return msgspec.convert(self.stored_target, Target)

    @cached_property
    def plan(self) -> science.SplitPlan:
        return msgspec.convert(self.stored_plan, science.SplitPlan)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return msgspec.convert(self.stored_findings, tuple[Finding, ...])

    @property
    def sizes(self) -> dict[science.Part, int]:
        # Postgres does not keep the order of a JSON object's keys.
        return {
            part: self.stored_sizes[part] for part in science.PARTS if part in self.stored_sizes
        }

    def predicts(self, target: Target) -> bool:
        """Classes may differ between versions of a dataset without the question changing."""
        mine = self.target
        return mine.column == target.column and bool(mine.classes) == bool(target.classes)

    def load(self) -> science.Split:
        with self.parts_file.open("rb") as file:
            return science.Split.load(file)

    def load_baselines(self) -> Baselines:
        with self.baselines_file.open("rb") as file:
            return Baselines.load(file)
