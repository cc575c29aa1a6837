from datetime import timedelta
from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from diagnostics import goal as science
from diagnostics.errors import Refused
from projects.accounts.invitations import link_for
from projects.accounts.models import Invitation, User
from projects.courses.access import ARCHIVED
from projects.courses.models import Course, Enrolment
from projects.datasets.models import Split
from projects.jobs.models import Worked
from projects.semester.seats import reseat
from projects.teams.models import Project

STUDENT = "student"
# Whoever is mailing renews `created` on the unsent far more often than this.
MAIL_SILENCE = timedelta(minutes=3)


class Delivery(models.TextChoices):
    BY_HAND = "by hand", "has a link to be handed out"
    SENDING = "sending", "being mailed"
    SENT = "sent", "invited by mail"
    FAILED = "failed", "mail failed: hand out the link"


class CourseInvitation(Invitation):
    course = models.ForeignKey(Course, models.CASCADE, related_name="invitations")
    # "student", with an enrolment, or a StaffRole.
    role = models.CharField(max_length=10)
    enrolment = models.OneToOneField(
        Enrolment, models.CASCADE, null=True, related_name="invitation"
    )
    delivery = models.CharField(max_length=10, choices=Delivery)
    # With the site's secret key it gives the token again, so that staff can list the link.
    # A mailed link has none: it proves the address only while nobody else can see it.
    seed = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["email"]
        constraints = [
            models.UniqueConstraint(fields=["course", "email"], name="one_link_an_address")
        ]

    def __str__(self) -> str:
        return f"{self.email} ({self.role})"

    @staticmethod
    def token_from(seed: str) -> str:
        return salted_hmac("course invitation", seed, algorithm="sha256").hexdigest()[:40]

    @property
    def link(self) -> str | None:
        token = self.token_from(self.seed)
        # The digest also differs when the site's secret key has been changed.
        works = self.digest == self.digest_of(token) and not self.expired
        return link_for(token) if works else None

    @property
    def stranded(self) -> bool:
        """Whether the process that was to mail it has stopped, taking the only copy of the link."""
        return self.delivery == Delivery.SENDING and timezone.now() - self.created > MAIL_SILENCE

    @property
    def state(self) -> str:
        if self.stranded:
            return "not mailed: the site restarted"
        lapsed = self.expired or (not self.mailed and not self.link)
        return "link expired" if lapsed else self.get_delivery_display()

    @property
    def place(self) -> Course:
        return self.course

    @property
    def known_name(self) -> str:
        return self.enrolment.name if self.enrolment else ""

    def admit(self, user: User) -> None:
        course = self.course
        if course.archived:
            raise Refused(ARCHIVED)
        students = course.enrolments.filter(user=user)
        if not self.enrolment_id:
            students = students.filter(dropped=False)
        if students.exists() or course.staff.filter(user=user).exists():
            raise Refused(
                f"{user.email} has a place in this course already, and this link is for "
                f"{self.email}. It has not been used up."
            )
        if self.enrolment_id:
            course.enrolments.filter(pk=self.enrolment_id).update(user=user)
            reseat(course)
        else:
            course.staff.create(user=user, role=self.role)


class SharedTask(Worked):
    """One dataset, split and goal for every team. A job fills in what each team's copy holds."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="tasks")
    name = models.CharField(max_length=120)
    source = models.ForeignKey(Split, models.SET_NULL, null=True, related_name="+")
    withheld = models.JSONField(default=list)
    looks = models.PositiveSmallIntegerField()
    closed = models.BooleanField(default=False)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    format = models.PositiveSmallIntegerField(default=1)
    stored_goal = models.JSONField()
    # The fields of each team's Dataset and Split, other than their files.
    dataset_fields = models.JSONField(default=dict)
    split_fields = models.JSONField(default=dict)
    table_file = models.FileField()
    answers_file = models.FileField()
    parts_file = models.FileField()
    baselines_file = models.FileField()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["course"], condition=models.Q(closed=False), name="one_open_task_a_course"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def goal(self) -> science.Goal:
        return msgspec.convert(self.stored_goal, science.Goal)


class Handout(models.Model):
    """One team's copy of a shared task."""

    task = models.ForeignKey(SharedTask, models.CASCADE, related_name="handouts")
    split = models.OneToOneField(Split, models.CASCADE, related_name="handout")
    # The looks that the team had left for its own data, which come back when the task closes.
    looks_set_aside = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"{self.task} for {self.split.project}"


class LookGrant(models.Model):
    """The record that staff gave a team one more look at its test set."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="look_grants")
    reason = models.TextField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Another look for {self.project}"
