import re
from collections.abc import Iterable
from functools import cached_property
from typing import Self, TypeVar

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from diagnostics import goal as science
from diagnostics.errors import Refused
from projects.accounts.models import Invitation, User
from projects.courses.access import ARCHIVED
from projects.courses.models import Course, Staff

Row = TypeVar("Row", bound=models.Model)


class Role(models.TextChoices):
    OWNER = "owner", "Owner"
    MEMBER = "member", "Member"
    REVIEWER = "reviewer", "Reviewer"


class ProjectQuerySet(models.QuerySet["Project"]):
    def visible_to(self, user: User) -> Self:
        """Subqueries, not joins, so that each project comes once and can be annotated."""
        posts = Staff.objects.filter(user=user)
        return self.filter(
            models.Q(pk__in=Membership.objects.filter(user=user).values("project"))
            | models.Q(course__in=posts.over_every_team().values("course"))
            | models.Q(pk__in=posts.filter(teams__isnull=False).values("teams"))
        )


class Undeleted(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(deleted=None)


UndeletedProjects = Undeleted.from_queryset(ProjectQuerySet)


class InProject(models.QuerySet[Row]):
    """For any model with a `project`: who may see the project may see it."""

    def visible_to(self, user: User) -> Self:
        projects = Project.objects.visible_to(user)
        return self.filter(project__in=projects).select_related("project")


class Project(models.Model):
    name = models.CharField(max_length=120)
    about = models.TextField(blank=True, max_length=2_000)
    # In a course, a project is a team, and its name is the team's.
    course = models.ForeignKey(Course, models.PROTECT, null=True, related_name="projects")
    test_looks_allowed = models.PositiveSmallIntegerField(default=1)
    # The team has submitted a diagnosis of its own, which a course may want before showing ours.
    has_diagnosed = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    # A deleted project keeps its rows for a while, so that it can be brought back.
    deleted = models.DateTimeField(null=True)
    deleted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    # The first is also what `course.projects` and the like go through.
    objects = UndeletedProjects()
    with_deleted = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview:project", args=[self.pk])

    @cached_property
    def goal(self) -> "Goal | None":
        """The goal in force."""
        return self.goals.first()

    def lock(self) -> None:
        """Makes teammates' changes take turns until the transaction ends."""
        Project.with_deleted.select_for_update(no_key=True).values("pk").get(pk=self.pk)
        self.__dict__.pop("goal", None)


def name_order(name: str) -> list[str | int]:
    """A key that puts “Team 2” before “Team 10”."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def by_name(teams: Iterable[Project]) -> list[Project]:
    return sorted(teams, key=lambda team: name_order(team.name))


class Numbered(models.Model):
    """Counted from 1 within its project, so that a team can speak of "run 3"."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="%(class)s_number_is_unique")
        ]

    @classmethod
    def next_number(cls, project: Project) -> int:
        """Call it inside the transaction that saves the row."""
        project.lock()
        last = cls._default_manager.filter(project=project).aggregate(last=models.Max("number"))
        return int(last["last"] or 0) + 1


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    objects = InProject["Membership"].as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    @property
    def email(self) -> str:
        return self.user.email


class ProjectInvitation(Invitation):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)

    objects = InProject["ProjectInvitation"].as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.email} ({self.role})"

    @property
    def place(self) -> Project:
        return self.project

    def admit(self, user: User) -> None:
        if self.project.deleted:
            raise Refused("This project has been deleted.")
        if self.project.course and self.project.course.archived:
            raise Refused(ARCHIVED)
        self.project.memberships.get_or_create(user=user, defaults={"role": self.role})


class Goal(Numbered):
    """One version of what the team is aiming at. A change is the next version."""

    stored = models.JSONField()
    format = models.PositiveSmallIntegerField(default=1)
    reason = models.TextField(blank=True)

    objects = InProject["Goal"].as_manager()

    def __str__(self) -> str:
        return f"Goal {self.number}"

    @cached_property
    def value(self) -> science.Goal:
        return msgspec.convert(self.stored, science.Goal)


class NextStepQuerySet(InProject["NextStep"]):
    def listed(self) -> Self:
        return self.select_related("owner")


class NextStep(models.Model):
    """Something that the team has decided to do, and who will do it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="next_steps")
    text = models.CharField(max_length=300)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    done = models.BooleanField(default=False)
    # The page that it came from, by its title and its path on this site.
    source = models.CharField(max_length=100, blank=True)
    link = models.CharField(max_length=200, blank=True)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    objects = NextStepQuerySet.as_manager()

    class Meta:
        ordering = ["done", "id"]

    def __str__(self) -> str:
        return self.text


class NotificationQuerySet(models.QuerySet["Notification"]):
    def unread(self) -> int:
        return self.filter(read=False).count()


class Notification(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # Whom the text names.
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    # A path on this site.
    link = models.CharField(max_length=200)
    read = models.BooleanField(default=False)
    # When to mail it, or to try again. Null if no mail is owed.
    mail_due = models.DateTimeField(null=True, db_index=True)
    created = models.DateTimeField(default=timezone.now)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        # Every page counts the unread ones.
        indexes = [models.Index(fields=["user", "read"])]

    def __str__(self) -> str:
        return self.text
