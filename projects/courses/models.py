"""A course's teams are projects. That app is above this one, so it is named and not imported."""

from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from projects.accounts.models import User


class CourseQuerySet(models.QuerySet["Course"]):
    def visible_to(self, user: User) -> Self:
        teaching = Staff.objects.filter(user=user).values("course")
        taking = Enrolment.objects.active().filter(user=user).values("course")
        return self.filter(Q(pk__in=teaching) | Q(pk__in=taking))


class Course(models.Model):
    name = models.CharField(max_length=120)
    time_zone = models.CharField(max_length=64)
    students_form_teams = models.BooleanField(default=True)
    # It binds students. Staff may make a larger team.
    team_size_limit = models.PositiveSmallIntegerField(default=4)
    # Until a team has committed to a diagnosis of its own.
    hide_verdicts = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    objects = CourseQuerySet.as_manager()

    class Meta:
        ordering = ["archived", "-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview:course", args=[self.pk])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def lock(self) -> None:
        """Makes changes to the roster and the teams take turns until the transaction ends."""
        self.refresh_from_db(from_queryset=Course.objects.select_for_update(no_key=True))


class StaffRole(models.TextChoices):
    INSTRUCTOR = "instructor", "Instructor"
    ASSISTANT = "assistant", "Assistant"


class StaffQuerySet(models.QuerySet["Staff"]):
    def over_every_team(self) -> Self:
        return self.filter(Q(role=StaffRole.INSTRUCTOR) | Q(teams=None))

    def over(self, course_id: int, project_id: int) -> Self:
        """Those who review one team."""
        reviews = Q(role=StaffRole.INSTRUCTOR) | Q(teams=None) | Q(teams=project_id)
        return self.filter(reviews, course=course_id).distinct()


class Staff(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="staff")
    user = models.ForeignKey(User, models.CASCADE, related_name="posts")
    role = models.CharField(max_length=10, choices=StaffRole)
    # An assistant who has some reviews only those.
    teams = models.ManyToManyField("teams.Project", related_name="assistants")

    objects = StaffQuerySet.as_manager()

    class Meta:
        ordering = ["-role", "id"]
        constraints = [models.UniqueConstraint(fields=["user", "course"], name="one_post_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class EnrolmentQuerySet(models.QuerySet["Enrolment"]):
    def active(self) -> Self:
        """Invited or joined, and not dropped."""
        return self.filter(dropped=False)

    def counts(self) -> dict[str, int]:
        return self.active().aggregate(
            students=Count("pk"),
            waiting=Count("pk", filter=Q(user=None)),
            unplaced=Count("pk", filter=Q(team=None)),
        )


class Enrolment(models.Model):
    """A line of the roster. It is never deleted, so grades and work can point at it."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    # Always lower case.
    email = models.EmailField()
    name = models.CharField(max_length=100, blank=True)
    student_number = models.CharField(max_length=100, blank=True)
    section = models.CharField(max_length=200, blank=True)
    # A dropped student's team is remembered, for when they are restored.
    dropped = models.BooleanField(default=False)
    team = models.ForeignKey("teams.Project", models.SET_NULL, null=True, related_name="enrolments")
    # False when staff placed them: then they cannot leave, and nobody can join them.
    chose_team = models.BooleanField(default=False)
    # Empty while they are only invited.
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="enrolments")

    objects = EnrolmentQuerySet.as_manager()

    class Meta:
        ordering = ["email"]
        constraints = [
            models.UniqueConstraint(fields=["course", "email"], name="one_enrolment_an_address"),
            models.UniqueConstraint(fields=["user", "course"], name="one_enrolment_an_account"),
        ]

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def joined(self) -> bool:
        return self.user_id is not None
