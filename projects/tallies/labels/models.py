from functools import cached_property

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from diagnostics.tallying.examples.example import Example
from projects.accounts.models import User
from projects.jobs.models import Worked
from projects.runs.models import Run
from projects.teams.models import InProject, Numbered


class Kind(models.TextChoices):
    QUEUE = "queue", "Label review"
    TEST = "test", "Test label review"
    HUMANS = "humans", "Human-level study"


class Labelling(Numbered, Worked):
    """Rows of one run's split that people are asked to label."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="labellings")
    format = models.PositiveSmallIntegerField(default=1)
    kind = models.CharField(max_length=10, choices=Kind)
    # The rows asked for. In a queue, the suspects.
    size = models.PositiveIntegerField()
    # A study shows no result until it is closed, and takes no answer after.
    closed = models.BooleanField(default=False)

    objects = InProject["Labelling"].as_manager()

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("tallies:labelling", args=[self.pk])

    @property
    def blind(self) -> bool:
        return self.kind != Kind.QUEUE

    @property
    def classes(self) -> tuple[str, ...]:
        return self.run.split.target.classes


class Question(models.Model):
    """One row to label."""

    labelling = models.ForeignKey(Labelling, models.CASCADE, related_name="questions")
    # Counted from 1, in the order shown.
    number = models.PositiveIntegerField()
    row = models.BigIntegerField()
    part = models.CharField(max_length=10)
    at_random = models.BooleanField()
    # As the data had it. Pages and routes show only `example`, which lacks it when blind.
    label = models.TextField()
    stored_example = models.JSONField()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["labelling", "number"], name="one_question_a_number")
        ]

    def __str__(self) -> str:
        return f"Example {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("tallies:question", args=[self.labelling_id, self.number])

    @cached_property
    def example(self) -> Example:
        return msgspec.convert(self.stored_example, Example)


class Reply(models.Model):
    """One person's label for one row."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="replies", db_index=False)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # Blank if they cannot tell.
    label = models.TextField(blank=True)
    # Goes up with every change, so that an old page cannot undo a newer one.
    version = models.PositiveIntegerField(default=1)
    saved = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["question", "by"], name="one_reply_each")]

    def __str__(self) -> str:
        return f"{self.by} on {self.question}"
