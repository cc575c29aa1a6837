from functools import cached_property

import msgspec
from django.db import models
from django.urls import reverse

from projects.courses.models import Course, Enrolment
from projects.reviews.models.plan import Event, Milestone
from projects.reviews.snapshot import Snapshot
from projects.teams.models import InProject, Project


class Diagnosis(models.TextChoices):
    BIAS = "bias", "Bias: it does not fit even its training rows well enough"
    VARIANCE = "variance", "Variance: it does much worse on rows that it has not seen"
    MISMATCH = "mismatch", "Mismatch: dev holds another kind of data than train"
    HEALTHY = "healthy", "Healthy: no gap is worth working on"
    UNCLEAR = "unclear", "Unclear: the evidence cannot tell yet"


class Aim(models.TextChoices):
    BIAS = "bias", "Reducing bias"
    VARIANCE = "variance", "Reducing variance"
    MISMATCH = "mismatch", "Reducing mismatch"
    OTHER = "other", "Something else, such as the labels or the goal"


class State(models.TextChoices):
    WAITING = "waiting", "waiting for review"
    CHANGES = "changes", "changes requested"
    APPROVED = "approved", "approved"


class Submission(Event):
    """One version of a team's work. It points at no run or tally: the snapshot holds copies."""

    milestone = models.ForeignKey(Milestone, models.RESTRICT, related_name="submissions")
    project = models.ForeignKey(Project, models.CASCADE, related_name="submissions")
    version = models.PositiveIntegerField()
    students = models.ManyToManyField(Enrolment, related_name="submissions")
    # What lateness is judged by. An answer to a request for changes keeps the time before it.
    handed_in = models.DateTimeField()

    diagnosis = models.CharField(max_length=10, choices=Diagnosis, blank=True)
    aim = models.CharField(max_length=10, choices=Aim, blank=True)
    reasoning = models.TextField()
    next_step = models.TextField()
    stored_snapshot = models.JSONField()
    # The automatic verdict was still hidden from the team.
    blind = models.BooleanField(default=False)
    # Against a clear verdict. Kept here so that the board need not read snapshots.
    contradicts = models.BooleanField(default=False)
    wrong_gap = models.BooleanField(default=False)

    # Only these two ever change. `state` follows the newest of `decisions`.
    latest = models.BooleanField(default=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)

    objects = InProject["Submission"].as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "milestone", "version"], name="one_submission_a_version"
            )
        ]

    def __str__(self) -> str:
        return f"{self.milestone}, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("reviews:version", args=[self.project_id, self.milestone_id, self.version])

    @cached_property
    def snapshot(self) -> Snapshot:
        return msgspec.convert(self.stored_snapshot, Snapshot)


class Decision(Event):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="decisions")
    state = models.CharField(max_length=10, choices=State)
    message = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.submission}: {self.get_state_display()}"


class PeerReview(Event):
    """One team's leave to read one snapshot of another's, while the milestone allows it."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="peer_reviews")
    # The team that reviews.
    project = models.ForeignKey(Project, models.CASCADE, related_name="peer_reviews")

    objects = InProject["PeerReview"].as_manager()

    def __str__(self) -> str:
        return f"The review of {self.submission} by {self.project}"

    def get_absolute_url(self) -> str:
        return reverse("reviews:peer-review", args=[self.pk])


class Comment(Event):
    class Part(models.TextChoices):
        REASONING = "reasoning"
        PLAN = "plan"
        APPROACH = "approach"
        CHECKLIST = "checklist"
        RUN = "run"
        TALLY = "tally"
        GOAL = "goal"
        DATA = "data"
        TEST = "test"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="comments")
    part = models.CharField(max_length=10, choices=Part)
    # The comment that began the thread.
    thread = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    # Set throughout a thread that a reviewing team began. It sees no other.
    peer_review = models.ForeignKey(PeerReview, models.SET_NULL, null=True, related_name="comments")
    text = models.TextField()

    def __str__(self) -> str:
        return f"{self.by} on {self.submission}"

    def get_absolute_url(self) -> str:
        return f"{self.submission.get_absolute_url()}#{self.part}"


class SavedComment(models.Model):
    """Words that a course's staff keep for the next team that needs them."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="saved_comments")
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
