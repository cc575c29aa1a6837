import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from projects.accounts.models import User
from projects.jobs.models import Worked
from projects.runs.models import Run
from projects.teams.models import InProject, Numbered, Project


def new_slug() -> str:
    return secrets.token_hex(6)


class Deployment(Numbered):
    """A lasting address. `serving.predict.routes` reads it, its keys and versions in plain SQL."""

    # Random, so that an app's old address can never come to mean another team's model.
    slug = models.SlugField(unique=True, default=new_slug)
    # The number of the version that answers, and that version's run. `switch_to` sets both.
    version = models.PositiveIntegerField(default=1)
    run = models.ForeignKey(Run, models.RESTRICT, related_name="deployments")
    stopped = models.BooleanField(default=False)
    # Requests a minute. The operator's cap applies on top.
    rate_limit = models.PositiveIntegerField(null=True)
    # The web pages that may call it, one origin a line.
    origins = models.TextField(blank=True)
    keeps_requests = models.BooleanField(default=True)
    keep_days = models.PositiveSmallIntegerField(default=30)

    objects = InProject["Deployment"].as_manager()

    def __str__(self) -> str:
        return f"Deployment {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("serving:detail", args=[self.pk])

    @property
    def predict_url(self) -> str:
        return f"{settings.PREDICT_URL}/{self.slug}/predict"

    @property
    def allowed_origins(self) -> list[str]:
        return self.origins.split()

    @property
    def current(self) -> "Version":
        return self.versions.select_related("job", "run").get(number=self.version)

    def switch_to(self, version: "Version") -> None:
        self.version, self.run = version.number, version.run
        self.save(update_fields=["version", "run"])


class Part(models.Model):
    """Something that a teammate added to a deployment."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Version(Part, Worked):
    """One run's model at a deployment's address. Its job replays dev rows."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    run = models.ForeignKey(Run, models.RESTRICT, related_name="versions")
    # The run's own file. Naming it here keeps it from the collector and spares the server a join.
    predictor = models.FileField()
    memory_bytes = models.PositiveBigIntegerField(default=0)
    # What was wrong with it, in sentences, if the team deployed it anyway.
    objections = models.JSONField(default=list)
    # Cleared when the team picks another version before this one's replay has ended.
    wanted = models.BooleanField(default=True)
    replayed = models.PositiveIntegerField(default=0)
    # The replay found that it does not answer as it was scored.
    faulty = models.BooleanField(default=False)

    objects = InProject["Version"].as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["deployment", "number"], name="version_is_unique")
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def passed(self) -> bool:
        """Whether it may answer. The first version does so before its replay has ended."""
        return not self.faulty and (self.done or self.number == 1)


class Key(Part):
    """Revoking a key deletes its row."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64)
    ending = models.CharField(max_length=4)

    objects = InProject["Key"].as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["deployment", "name"], name="key_name_is_unique")
        ]

    def __str__(self) -> str:
        return self.name


class Batch(Part, Worked):
    """A file of rows, scored in the background by the version that answered when it came."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="batches")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    file = models.FileField()
    result = models.FileField()
    rows = models.PositiveIntegerField(null=True)
    warnings = models.JSONField(default=list)

    objects = InProject["Batch"].as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def unfit(self) -> bool:
        """The file itself was refused, so trying again cannot help."""
        return self.rows == 0 and bool(self.error)
