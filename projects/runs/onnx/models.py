from dataclasses import replace
from functools import cached_property

import msgspec
from django.db import models
from django.urls import reverse

from diagnostics.onnx.declaration import Declaration, Signature, Trial
from projects.datasets.models import Split
from projects.jobs.models import Worked
from projects.teams.models import InProject, Numbered


class OnnxModel(Numbered, Worked):
    """An uploaded file on its way to becoming a run. Its job is the latest trial."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="onnx_models")
    format = models.PositiveSmallIntegerField(default=1)
    name = models.CharField(max_length=200)
    # Emptied once the run has its own copy.
    file = models.FileField()
    # Some of the team's own predictions, to check ours against.
    own_file = models.FileField(blank=True)
    own_name = models.CharField(max_length=255, blank=True)
    # The sender's, so that a repeated request finds this row.
    key = models.CharField(max_length=200, blank=True)

    stored_declaration = models.JSONField(default=dict)
    stored_signature = models.JSONField(null=True)
    stored_trial = models.JSONField(null=True)
    # By epoch, as the team reported them on accepting.
    losses = models.JSONField(default=list)
    run = models.OneToOneField("runs.Run", models.SET_NULL, null=True, related_name="onnx_model")

    objects = InProject["OnnxModel"].as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("runs:onnx-model", args=[self.pk])

    @cached_property
    def declaration(self) -> Declaration:
        return msgspec.convert(self.stored_declaration, Declaration)

    @cached_property
    def signature(self) -> Signature | None:
        return msgspec.convert(self.stored_signature, Signature) if self.stored_signature else None

    @cached_property
    def trial(self) -> Trial | None:
        """Without any row that a later split has sealed."""
        # Imported late, so that the worker, which loads every model, does without pandas.
        from projects.datasets.seal import sealed_ids

        if not self.stored_trial:
            return None
        trial, sealed = msgspec.convert(self.stored_trial, Trial), sealed_ids(self.split.dataset)
        return replace(trial, rows=tuple(it for it in trial.rows if it.id not in sealed))

    @property
    def accepted(self) -> bool:
        """One whose run failed or was cancelled can be declared again."""
        return self.run is not None and not self.run.abandoned
