"""`serving.traffic.recording` writes all but the draws, in plain SQL. Times are Unix seconds."""

from datetime import UTC, datetime
from functools import cached_property

import msgspec
from django.db import models
from django.urls import reverse

from diagnostics.columns import Cell
from diagnostics.drift.labelled import Label, Said
from diagnostics.phrases import quoted
from projects.accounts.models import User
from projects.datasets.models import Dataset
from projects.teams.models import InProject
from serving.models import Deployment, Part, Version


class Count(models.Model):
    """The requests of one period that had one status and one band of latency."""

    # No foreign key: zero stands for no deployment, and the operator's totals outlive any.
    deployment_id = models.BigIntegerField()
    version = models.PositiveIntegerField()
    span = models.PositiveIntegerField()
    start = models.BigIntegerField()
    status = models.PositiveSmallIntegerField()
    band = models.PositiveSmallIntegerField()
    requests = models.BigIntegerField()
    predictions = models.BigIntegerField()
    seconds = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["deployment_id", "span", "start", "version", "status", "band"],
                name="count_is_unique",
            )
        ]
        indexes = [models.Index(fields=["span", "start"])]

    def __str__(self) -> str:
        return f"{self.requests} requests with status {self.status}"


class Draw(Part):
    """A random sample of one period's rows, held still so that the team can label it."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="draws")
    number = models.PositiveIntegerField()
    # The id of the period's last row. The next draw starts after it.
    last_row = models.BigIntegerField()
    since = models.DateTimeField()

    objects = InProject["Draw"].as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Sample {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("traffic:label", args=[self.pk])


class Kept(models.Model):
    """What expires, and what goes when the team stops keeping requests."""

    format = models.PositiveSmallIntegerField(default=1)
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    at = models.FloatField()

    class Meta:
        abstract = True


class KeptRow(Kept):
    answer_id = models.CharField(max_length=24)
    place = models.PositiveIntegerField()
    # See `diagnostics.drift.sampling`.
    priority = models.FloatField()
    inputs = models.TextField()
    said = models.TextField()

    draw = models.ForeignKey(Draw, models.SET_NULL, null=True, related_name="rows")
    # JSON, in which null means that the teammate could not tell. None until someone has looked.
    label = models.TextField(null=True)  # noqa: DJ001
    labelled_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    labelled = models.DateTimeField(null=True)
    # The version of the data that it joined, where its label may be sealed.
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["version", "id", "priority", "draw", "at"])]

    def __str__(self) -> str:
        return f"Row {self.place} of answer {self.answer_id}"

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return msgspec.json.decode(self.inputs, type=dict[str, Cell])

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)

    @property
    def truth(self) -> Label | None:
        return read_label(self.label) if self.label else None


class Answers(Kept):
    """The latest answers as they were sent, one a line, for apps' labels to be matched with."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="+")
    first = models.BigIntegerField()
    # The bytes of all the deployment's answers up to the end of these.
    reach = models.BigIntegerField()
    replies = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["deployment", "reach"]),
            models.Index(fields=["deployment", "at", "first"]),
        ]

    def __str__(self) -> str:
        return f"Answers up to byte {self.reach}"


class SentLabel(Kept):
    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="+")
    answer_id = models.CharField(max_length=24)
    place = models.PositiveIntegerField()
    label = models.TextField()
    # None until its answer has been found.
    said = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["deployment", "answer_id", "place"], name="one_label_a_prediction"
            )
        ]

    def __str__(self) -> str:
        return f"The label of row {self.place} of answer {self.answer_id}"


class DriftCheck(models.Model):
    """The last look for drift in a version's traffic. It holds nothing of any row."""

    version = models.OneToOneField(Version, models.CASCADE, related_name="drift_check")
    # The newest kept row at the time.
    last_row = models.BigIntegerField()
    checked = models.DateTimeField()
    status = models.CharField(max_length=10)
    columns = models.JSONField(default=list)
    # When the present drift was first found, and when the team was last told of any.
    since = models.DateTimeField(null=True)
    told = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.sentence

    @property
    def where(self) -> str:
        return quoted(*self.columns) or "its predictions"

    @property
    def sentence(self) -> str:
        if self.status == "drifted":
            return f"Live traffic has drifted from dev in {self.where}."
        return "No drift is found in live traffic."


def read_label(text: str) -> Label | None:
    label: Label | None = msgspec.json.decode(text)
    return label


def read_said(text: str) -> Said:
    return Said(*msgspec.json.decode(text))
