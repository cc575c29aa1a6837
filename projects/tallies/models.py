from functools import cached_property
from typing import Self

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from diagnostics import packing
from diagnostics.tallying.examples.example import Example
from diagnostics.tallying.population import Population
from projects.accounts.models import User
from projects.jobs.models import Worked
from projects.runs.models import Run
from projects.tallies.labels import models as label_models  # noqa: F401 (registers them)
from projects.teams.models import Goal, InProject, Numbered, Project, Row

FORMAT = 1
NAME_LENGTH = 60
NOTE_LENGTH = 2_000


class Tally(Numbered, Worked):
    """A random sample of one run's errors, and the categories that a team sorts them into."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tallies")
    run = models.ForeignKey(Run, models.CASCADE, related_name="tallies")
    # The goal in force when the sample was drawn. Its metric decided how.
    goal = models.ForeignKey(Goal, models.RESTRICT, related_name="+")
    format = models.PositiveSmallIntegerField(default=FORMAT)
    # Among several labels, the one whose errors these are. Empty for rows with any label wrong.
    label = models.TextField(blank=True)
    populations_file = models.FileField()
    # Goes up with every change to the categories, so that a page can tell that it is behind.
    edition = models.PositiveIntegerField(default=0)
    # Those who divide the sample among them, and the share of it that two of them look at.
    reviewers = models.ManyToManyField(User, related_name="+")
    overlap = models.FloatField(default=0)

    objects = InProject["Tally"].as_manager()

    def __str__(self) -> str:
        return f"Tally {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("tallies:detail", args=[self.pk])

    @property
    def item_ids(self) -> list[int]:
        return list(self.items.values_list("id", flat=True))

    @cached_property
    def populations(self) -> dict[str, Population]:
        """The errors of dev, and of train-dev where the split has it."""
        with self.populations_file.open("rb") as file:
            return packing.load(file, "tally", FORMAT, dict[str, Population])


class InTally(models.QuerySet[Row]):
    def visible_to(self, user: User) -> Self:
        projects = Project.objects.visible_to(user)
        return self.filter(tally__project__in=projects).select_related("tally__project")


class Category(models.Model):
    """Marks hold its id, so they outlive a new name or a merge."""

    tally = models.ForeignKey(Tally, models.CASCADE, related_name="categories")
    name = models.CharField(max_length=NAME_LENGTH)
    # The edition that brought it in. A mark made before that says nothing about it.
    since = models.PositiveIntegerField(default=0)
    # A merged category stays as an alias, for the marks and the open pages that name it.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="aliases")
    # Nobody ticks a category that a rule made: it holds exactly `rows`, by row id.
    by_rule = models.BooleanField(default=False)
    rows = models.JSONField(default=list)

    objects = InTally["Category"].as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """One error in the sample."""

    tally = models.ForeignKey(Tally, models.CASCADE, related_name="items")
    # Counted from 1 within the tally.
    number = models.PositiveIntegerField()
    part = models.CharField(max_length=10)
    # Its place in that part's population, and its row id.
    place = models.PositiveIntegerField()
    row = models.BigIntegerField()
    # Null until it has been prepared.
    stored_example = models.JSONField(null=True)
    reviewers = models.ManyToManyField(User, related_name="+")

    objects = InTally["Item"].as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["tally", "number"], name="one_item_a_number")
        ]

    def __str__(self) -> str:
        return f"Example {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("tallies:example", args=[self.tally_id, self.number])

    @cached_property
    def example(self) -> Example | None:
        return msgspec.convert(self.stored_example, Example) if self.stored_example else None


class Judgement(models.Model):
    # Category ids.
    ticks = models.JSONField(default=list)
    note = models.TextField(blank=True)
    # The tally's edition on the page where it was made.
    edition = models.PositiveIntegerField()
    # Goes up with every save, so that an old page cannot undo a newer one.
    version = models.PositiveIntegerField(default=1)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    saved = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Mark(Judgement):
    """One reviewer's own opinion of one example."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="marks", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "by"], name="one_mark_each")]

    def __str__(self) -> str:
        return f"{self.by} on {self.item}"


class Settlement(Judgement):
    """What the team decided about an example. The marks stay as they were made."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="settlement")

    def __str__(self) -> str:
        return f"The settlement of {self.item}"
