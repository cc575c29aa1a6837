from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse
from django.utils import timezone

from diagnostics import packing
from projects.accounts.models import User
from projects.jobs.models import Worked
from projects.teams.models import InProject, Project

if TYPE_CHECKING:
    from diagnostics.private.media import Media

TEXTS, FORMAT = "set of output texts", 1


class Parcel(Worked):
    """What a team sent in place of its data. Its job makes the run, and a split if need be."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="parcels")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    name = models.CharField(max_length=255)
    stored_details = models.JSONField()
    fingerprint = models.CharField(max_length=64)
    # As sent. Both are let go once the run is made, so that no full-size photo stays here.
    file = models.FileField(blank=True)
    files = models.FileField(blank=True)

    run = models.OneToOneField("runs.Run", models.CASCADE, null=True, related_name="parcel")
    media_file = models.FileField(blank=True)
    texts_file = models.FileField(blank=True)

    objects = InProject["Parcel"].as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("runs:parcel", args=[self.pk])

    def load_texts(self) -> dict[int, str]:
        """What the model put out, by row."""
        if not self.texts_file:
            return {}
        with self.texts_file.open("rb") as file:
            return packing.load(file, TEXTS, FORMAT, dict[int, str])

    @contextmanager
    def media(self) -> "Iterator[Media | None]":
        # Imported late, so that the worker, which loads every model, does without Pillow.
        from diagnostics.private.media import Media

        if not self.media_file:
            yield None
            return
        with self.media_file.open("rb") as file:
            yield Media(file)
