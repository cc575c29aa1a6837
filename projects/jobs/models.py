from django.db import models
from django.db.models import Q

from projects.accounts.models import User
from projects.teams.models import InProject, Project


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)
RETRIABLE = (Status.FAILED, Status.CANCELLED)


class Job(models.Model):
    """The truth about one piece of background work. Messages to workers only say "look"."""

    Status = Status

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=200, help_text="The dotted path of the function to run.")
    subject_id = models.BigIntegerField()
    stores = models.BooleanField(db_default=False, help_text="Whether it needs storage space.")

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    progress = models.FloatField(default=0)
    stage = models.TextField(blank=True)
    error = models.TextField(blank=True)

    attempt = models.PositiveIntegerField(default=0, help_text="Rises with every claim.")
    interruptions = models.PositiveIntegerField(default=0)

    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)

    objects = InProject["Job"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["status"]), models.Index(fields=["project", "started"])]
        constraints = [
            # So a job can rely on its team's earlier ones, and no team takes every worker.
            models.UniqueConstraint(
                fields=["project"], condition=Q(status="running"), name="one_running_job_per_team"
            )
        ]

    def __str__(self) -> str:
        return f"job {self.pk}, {self.kind}({self.subject_id})"

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def finished(self) -> bool:
        """Whether it has ended, in whatever way."""
        return not self.active

    @property
    def percent(self) -> int:
        return round(100 * self.progress)


class Worked(models.Model):
    """Something that a job fills in. Without a job, it needed no work and counts as done."""

    job = models.OneToOneField(Job, models.RESTRICT, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True

    @property
    def status(self) -> str:
        return self.job.status if self.job else Status.DONE

    @property
    def error(self) -> str:
        return self.job.error if self.job else ""

    @property
    def done(self) -> bool:
        return self.status == Status.DONE

    @property
    def abandoned(self) -> bool:
        """Failed or cancelled."""
        return self.status in RETRIABLE
