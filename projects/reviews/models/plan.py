from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from projects.accounts.models import User
from projects.courses.models import Course
from projects.teams.models import Project


class Event(models.Model):
    """Something that a person did."""

    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["id"]


class MilestoneQuerySet(models.QuerySet["Milestone"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(course__in=Course.objects.visible_to(user)).select_related("course")


class Milestone(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="milestones")
    title = models.CharField(max_length=100)
    # Markdown.
    brief = models.TextField(blank=True)
    due = models.DateTimeField()
    asks_approach = models.BooleanField(default=False)
    asks_run = models.BooleanField(default=False)
    asks_diagnosis = models.BooleanField(default=False)
    # Keys of `checklist.CHECKS`.
    checks = models.JSONField(default=list)
    peer_review = models.BooleanField(default=False)

    objects = MilestoneQuerySet.as_manager()

    class Meta:
        ordering = ["due", "id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("reviews:milestone", args=[self.pk])


class Criterion(models.Model):
    """A line of a milestone's rubric."""

    milestone = models.ForeignKey(Milestone, models.CASCADE, related_name="criteria")
    title = models.CharField(max_length=200)
    points = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title


class Extension(Event):
    """A team's newest one is in force. One with no date withdraws those before it."""

    milestone = models.ForeignKey(Milestone, models.CASCADE, related_name="extensions")
    project = models.ForeignKey(Project, models.CASCADE, related_name="extensions")
    due = models.DateTimeField(null=True)
    reason = models.CharField(max_length=500, blank=True)

    def __str__(self) -> str:
        return f"An extension of {self.milestone} for {self.project}"
