import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone
from numpy.typing import NDArray

from diagnostics import split as science
from diagnostics.columns import Column
from diagnostics.finding import DropColumns, Finding
from diagnostics.predictions import Baselines
from diagnostics.reading import FileReading, Question, ReadOptions
from diagnostics.target import IDEAL_LOSS, Target
from projects.accounts.models import User
from projects.files import store
from projects.jobs.models import Worked
from projects.teams.models import Goal, InProject, Numbered

if TYPE_CHECKING:
    from diagnostics.table import Table


class Dataset(Numbered, Worked):
    """One version of a table. Once read it never changes: a correction is a child of it."""

    name = models.CharField(max_length=255)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    # Shared by all versions of the same data, in which a row id means the same row.
    lineage = models.UUIDField(default=uuid.uuid4, db_index=True)
    version = models.PositiveIntegerField(default=1)
    # How it differs from its parent, in a sentence.
    change = models.TextField(blank=True)
    format = models.PositiveSmallIntegerField(default=1)
    # The sender's, so that a repeated upload finds this row.
    key = models.CharField(max_length=64, blank=True)

    table_file = models.FileField()
    rows = models.PositiveIntegerField(null=True)
    stored_columns = models.JSONField(default=list)
    stored_profiles = models.JSONField(default=list)
    stored_questions = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    # The columns that the reader made from the uploads' tags.
    source_column = models.TextField(blank=True)
    part_column = models.TextField(blank=True)

    # Only for a task that a course shares: its test labels, which `table_file` does not hold.
    answers_file = models.FileField(blank=True)
    # The goal that the course fixed for that task, for as long as the task is open.
    fixed_goal = models.ForeignKey(Goal, models.SET_NULL, null=True, related_name="+")

    # The team keeps the examples and sends only results. Later runs may add rows and columns.
    private = models.BooleanField(default=False, db_default=False)

    objects = InProject["Dataset"].as_manager()

    def __str__(self) -> str:
        return self.name if self.version == 1 else f"{self.name}, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("datasets:detail", args=[self.pk])

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return msgspec.convert(self.stored_columns, tuple[Column, ...])

    @property
    def shown_columns(self) -> tuple[Column, ...]:
        """Without the zeros that losses are held against, which the team never sent."""
        return tuple(it for it in self.columns if not (self.private and it.name == IDEAL_LOSS))

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return msgspec.convert(self.stored_questions, tuple[Question, ...])

    @property
    def image_column(self) -> str | None:
        return next((column.name for column in self.columns if column.type == "image"), None)

    @property
    def has_text(self) -> bool:
        return any(column.type == "text" for column in self.columns)

    @property
    def shared(self) -> bool:
        return bool(self.answers_file)

    def load(
        self, names: Sequence[str] | None = None, ids: NDArray[np.int64] | None = None
    ) -> "Table":
        """With sealed labels in it. To show rows to people, use `seal.visible_table`."""
        # Imported late, so that the worker, which loads every model, does without pandas.
        from diagnostics.table import Table

        with store.open_cached(self.table_file) as file:
            return Table.load(file, names, ids)


class Upload(models.Model):
    """A file exactly as it was sent, and how one version of a dataset reads it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField()
    source = models.CharField(max_length=100, blank=True)
    part = models.CharField(max_length=10, blank=True)
    # The team's own choices. What the reader decided for the rest is in `stored_reading`.
    stored_options = models.JSONField(default=dict)
    stored_reading = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def options(self) -> ReadOptions:
        return msgspec.convert(self.stored_options, ReadOptions)

    @options.setter
    def options(self, options: ReadOptions) -> None:
        self.stored_options = msgspec.to_builtins(options)

    @cached_property
    def reading(self) -> FileReading | None:
        return msgspec.convert(self.stored_reading, FileReading) if self.stored_reading else None


class LabelFix(models.Model):
    """A label that the team changed. Each version has a copy of every fix made before it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="fixes")
    # The version that first had it.
    version = models.PositiveIntegerField()
    row = models.BigIntegerField()
    column = models.TextField()
    was = models.TextField()
    label = models.TextField()
    # See `diagnostics.labels.fixes.Fix`.
    like = models.BigIntegerField(null=True)
    proposed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    accepted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    accepted = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["version", "id"]

    def __str__(self) -> str:
        return f"The fix of row {self.row} in version {self.version}"


class Split(Numbered, Worked):
    """A dataset divided into parts for one target, with the baselines fitted on it."""

    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="splits")
    format = models.PositiveSmallIntegerField(default=1)
    stored_target = models.JSONField()
    stored_plan = models.JSONField()
    # The split of an earlier version of the data, whose rows keep their parts in this one.
    earlier = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    reason = models.TextField(blank=True)
    # The record that the team gave up the seal on the test rows of all earlier splits.
    releases_seal = models.BooleanField(default=False)
    # Columns that new runs drop unless they say otherwise.
    left_out = models.JSONField(default=list)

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
    def remedies_taken(self) -> list[DropColumns]:
        """Any other remedy makes a new split or version, with findings of its own."""
        return [
            it.remedy
            for it in self.findings
            if isinstance(it.remedy, DropColumns) and set(it.remedy.columns) <= set(self.left_out)
        ]

    @property
    def sizes(self) -> dict[science.Part, int]:
        # Postgres does not keep the order of a JSON object's keys.
        return {
            part: self.stored_sizes[part] for part in science.PARTS if part in self.stored_sizes
        }

    def predicts(self, target: Target) -> bool:
        """Classes may differ between versions of a dataset without the question changing."""
        mine = self.target
        return mine.columns == target.columns and bool(mine.classes) == bool(target.classes)

    def load(self) -> science.Split:
        with self.parts_file.open("rb") as file:
            return science.Split.load(file)

    def load_baselines(self) -> Baselines:
        with self.baselines_file.open("rb") as file:
            return Baselines.load(file)
