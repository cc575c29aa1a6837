import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse

from projects.runs.models import Run
from projects.teams.models import InProject, Numbered


def new_slug() -> str:
    return secrets.token_hex(6)


class Deployment(Numbered):
    """A run's model behind an address. `serving.predict.routes` reads this table in plain SQL."""

    run = models.ForeignKey(Run, models.RESTRICT, related_name="deployments")
    # Random, so that an app's old address can never come to mean another team's model.
    slug = models.SlugField(unique=True, default=new_slug)
    # Which of the models served at this address is the current one.
    version = models.PositiveIntegerField(default=1)
    # The run's own file. Naming it here keeps it from the collector and spares the server a join.
    predictor = models.FileField()
    key_digest = models.CharField(max_length=64)
    key_ending = models.CharField(max_length=4)
    stopped = models.BooleanField(default=False)

    objects = InProject["Deployment"].as_manager()

    def __str__(self) -> str:
        return f"Deployment {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("serving:detail", args=[self.pk])

    @property
    def predict_url(self) -> str:
        return f"{settings.PREDICT_URL}/{self.slug}/predict"
