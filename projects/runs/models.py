from dataclasses import replace
from functools import cached_property
from typing import Self

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from diagnostics import goal as science
from diagnostics.analyses.plans import Plan
from diagnostics.analyses.results import Result
from diagnostics.estimate import PartError
from diagnostics.knobs import MODELS, spell
from diagnostics.pipelines import Ceilings
from diagnostics.predictions import Outputs
from diagnostics.predictor import Predictor
from diagnostics.recipe import Recipe
from diagnostics.report import LimitCheck, Report
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.jobs.models import Worked
from projects.runs.deleting import models as deleting_models  # noqa: F401
from projects.runs.inside import models as inside_models  # noqa: F401 (registers them)
from projects.runs.onnx import models as onnx_models  # noqa: F401
from projects.runs.private import models as private_models  # noqa: F401
from projects.runs.synthesis.models import Pool
from projects.runs.transfer import models as transfer_models  # noqa: F401
from projects.teams.models import Goal, InProject, Numbered, Project


class RunQuerySet(InProject["Run"]):
    def listed(self) -> Self:
        """For a table: what each row shows, without the reports."""
        return self.select_related("job", "evaluation").defer("evaluation__stored")

    def best_first(self) -> Self:
        """The newest split first, and each split's runs in order of the goal."""
        return self.order_by("-split_id", models.F("place").asc(nulls_last=True), "number")

    def spare(self) -> Self:
        """Those that were only rescored from another split, and that nobody has worked on."""
        return self.filter(
            origin__isnull=False, note="", analyses=None, tallies=None, labellings=None
        )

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
    # The run that it is a change to, and the gap that the change aims at.
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="trials")
    gap = models.CharField(max_length=10, blank=True)
    # Set if it was never trained, and is that run's predictor scored on a later split.
    origin = models.ForeignKey("self", models.RESTRICT, null=True, related_name="carried")

    starred = models.BooleanField(default=False)
    note = models.TextField(blank=True)

    outputs_file = models.FileField()
    predictor = models.FileField()
    # With pretrained features: how many embeddings it computed, and how many it reused.
    embeddings = models.JSONField(null=True)
    # The newest of `evaluations`.
    evaluation = models.OneToOneField("Evaluation", models.SET_NULL, null=True, related_name="+")
    # Among its split's runs under the goal in force. `standings.rerank` keeps both.
    rank = models.PositiveIntegerField(null=True)
    place = models.PositiveIntegerField(null=True)
    # Why it could not be scored under the newest goal, and on the newest split.
    why_not_rescored = models.TextField(blank=True)
    why_not_carried = models.TextField(blank=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.pk])

    @cached_property
    def recipe(self) -> Recipe:
        return msgspec.convert(self.stored_recipe, Recipe)

    def recipe_to_fit(self) -> Recipe:
        """With the images of its pool of backgrounds, if it has one."""
        if not (self.recipe.synthesis and (pool := self.recipe.synthesis.pool)):
            return self.recipe
        return replace(self.recipe, backgrounds=Pool.objects.get(pk=pool).load())

    @property
    def model_title(self) -> str:
        if claims := self.recipe.claims:
            return claims.name or "Outside model"
        return MODELS[self.recipe.model].title

    @property
    def settings(self) -> str:
        """What differs from the model's defaults, in a line."""
        knobs = [f"{name} {spell(value)}" for name, value in self.recipe.params.items()]
        if self.recipe.claims:
            return "trained elsewhere" + (f", self-reported: {', '.join(knobs)}" if knobs else "")
        knobs = ["pretrained features"] * bool(self.recipe.features) + knobs
        knobs += [str(self.recipe.synthesis)] if self.recipe.synthesis else []
        return ", ".join(knobs + ["tuned threshold"] * self.recipe.tune_threshold)

    def aim(self, goal: Goal) -> science.Goal:
        """The goal with the classes of this run's own data."""
        return replace(goal.value, target=self.split.target)

    def load_outputs(self) -> Outputs:
        with self.outputs_file.open("rb") as file:
            return Outputs.load(file)

    def load_predictor(self) -> Predictor:
        with self.predictor.open("rb") as file:
            return Predictor.load(file)


class Delivery(models.Model):
    """The file of predictions behind a run that was trained elsewhere."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="delivery")
    file = models.FileField()
    name = models.CharField(max_length=255)
    # Of the sender's key and all that was sent, so that a repeat finds its run.
    fingerprint = models.CharField(max_length=64)
    losses = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name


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
    train_sent = models.BooleanField(default=True, db_default=True)
    dev_error = models.FloatField(null=True)
    dev_low = models.FloatField(null=True)
    dev_high = models.FloatField(null=True)
    stored_unmet = models.JSONField(default=list)

    # How the run did against its parent under this goal: a word, and the sentence behind it.
    outcome = models.CharField(max_length=20, blank=True)
    outcome_sentence = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.run} under {self.goal}"

    @cached_property
    def report(self) -> Report:
        """In full. To show it to someone, go through `reports.report_for`."""
        return Report.from_dict(self.stored)

    @property
    def unmet(self) -> tuple[LimitCheck, ...]:
        """The limits that the run breaks, or that could not be measured."""
        return msgspec.convert(self.stored_unmet, tuple[LimitCheck, ...])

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


class Analysis(Numbered, Worked):
    """A sweep, an ablation or permutation importance of one run, under one goal."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="analyses")
    run = models.ForeignKey(Run, models.CASCADE, related_name="analyses")
    goal = models.ForeignKey(Goal, models.RESTRICT, related_name="+")
    format = models.PositiveSmallIntegerField(default=1)
    stored_plan = models.JSONField()
    stored_result = models.JSONField(null=True)
    # How many new models it scored on dev.
    dev_uses = models.PositiveIntegerField(default=0)

    objects = InProject["Analysis"].as_manager()

    def __str__(self) -> str:
        if self.kind == "sweep":
            return f"Sweep of {self.stored_plan['knob']}"
        return "Ablation" if self.kind == "ablation" else "Permutation importance"

    def get_absolute_url(self) -> str:
        return reverse("runs:analysis", args=[self.pk])

    @property
    def kind(self) -> str:
        return str(self.stored_plan["kind"])

    @cached_property
    def plan(self) -> Plan:
        plan: Plan = msgspec.convert(self.stored_plan, Plan)
        return plan

    @cached_property
    def result(self) -> Result | None:
        result: Result | None = msgspec.convert(self.stored_result, Result | None)
        return result


class Pipeline(Numbered):
    """A ceiling analysis of a system made of stages."""

    format = models.PositiveSmallIntegerField(default=1)
    name = models.CharField(max_length=120)
    # What the scores measure, and the runs that they came from, if they were not typed.
    measure = models.TextField(blank=True)
    stored_ceilings = models.JSONField()

    objects = InProject["Pipeline"].as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('runs:pipelines', args=[self.project_id])}#pipeline-{self.number}"

    @cached_property
    def ceilings(self) -> Ceilings:
        return msgspec.convert(self.stored_ceilings, Ceilings)
