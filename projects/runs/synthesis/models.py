from django.db import models

from diagnostics.synthesis.pool import Backgrounds, load_pool
from projects.jobs.models import Worked
from projects.teams.models import InProject, Numbered


class Pool(Numbered, Worked):
    """Background images for synthesis. Recipes name it by id, so once read it never changes."""

    name = models.CharField(max_length=255)
    # The zip is let go once it has been read.
    upload = models.FileField(blank=True)
    file = models.FileField(blank=True)
    images = models.PositiveIntegerField(null=True)
    notes = models.JSONField(default=list)

    objects = InProject["Pool"].as_manager()

    def __str__(self) -> str:
        return f"Pool {self.number}: {self.name}"

    def load(self) -> Backgrounds:
        with self.file.open("rb") as file:
            return load_pool(file)
