from dataclasses import replace
from functools import cached_property
from typing import Self

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from diagnostics import goal as science
from diagnostics.estimate import PartError
from diagnostics.knobs import MODELS, spell
from diagnostics.predictions import Outputs
from diagnostics.recipe import Recipe
from diagnostics.report import Report
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.jobs.models import Worked
from projects.teams.models import Goal, InProject, Numbered, Project


class RunQuerySet(InProject["Run"]):
    def listed(self) -> Self:
        """For a table: what each row shows, without the reports."""
        related = self.select_related("job", "by", "evaluation")
        return related.defer("evaluation__stored")

    def in_full(self) -> Self:
        return self.select_related("job", "by", "split__dataset", "evaluation__goal")


class Run(Numbered, Worked):
    """One model on one split. Once finished it never changes; a new goal adds an evaluation."""

    split = models.ForeignKey(Split, models.RESTRICT, related_name="runs")
    # The goal that it was trained for.
    goal = models.ForeignKey(Goal, models.RESTRICT, related_name="+")
    format = models.PositiveSmallIntegerField(default=1)
    stored_recipe = models.JSONField()
    hypothesis = models.TextField(blank=True)

    outputs_file = models.FileField()
    predictor = models.FileField()
    # The newest of `evaluations`.
    evaluation = models.OneToOneField("Evaluation", models.SET_NULL, null=True, related_name="+")

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.pk])

    @cached_property
    def recipe(self) -> Recipe:
        return msgspec.convert(self.stored_recipe, Recipe)

    @property
    def model_title(self) -> str:
        return MODELS[self.recipe.model].title

    @property
    def settings(self) -> str:
        """What differs from the model's defaults, in a line."""
        return ", ".join(f"{name} {spell(value)}" for name, value in self.recipe.params.items())

    def aim(self, goal: Goal) -> science.Goal:
        """The goal with the classes of this run's own data."""
        return replace(goal.value, target=self.split.target)

    def load_outputs(self) -> Outputs:
        with self.outputs_file.open("rb") as file:
            return Outputs.load(file)


class Evaluation(models.Model):
    """One run's report under one goal."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="evaluations")
    goal = models.ForeignKey(Goal, models.RESTRICT, related_name="+")
    stored = models.JSONField()
    created = models.DateTimeField(default=timezone.now)

    # Copied from the report, so that a table of runs need not read it.
    metric = models.CharField(max_length=40)
    verdict = models.CharField(max_length=10)
    train_error = models.FloatField(null=True)
    dev_error = models.FloatField(null=True)
    dev_low = models.FloatField(null=True)
    dev_high = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"{self.run} under {self.goal}"

    @cached_property
    def report(self) -> Report:
        return Report.from_dict(self.stored)

    @property
    def dev(self) -> PartError | None:
        if self.dev_error is None or self.dev_low is None or self.dev_high is None:
            return None
        return PartError(self.dev_error, self.dev_low, self.dev_high)


class TestLook(models.Model):
    """The record that a team has seen one run's score on test."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="test_looks")
    run = models.OneToOneField(Run, models.RESTRICT, related_name="test_look")
    goal = models.ForeignKey(Goal, models.RESTRICT, related_name="+")
    stored_error = models.JSONField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    objects = InProject["TestLook"].as_manager()

    def __str__(self) -> str:
        return f"The look at {self.run} on test"

    @property
    def error(self) -> PartError:
        return msgspec.convert(self.stored_error, PartError)
