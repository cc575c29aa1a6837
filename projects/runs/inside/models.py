from django.db import models

from projects.jobs.models import Worked
from projects.teams.models import InProject, Numbered, Project


class Inspection(Numbered, Worked):
    """One look inside a run's model. Its job can always make it again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="inspections")
    run = models.ForeignKey("runs.Run", models.CASCADE, related_name="inspections")
    # The one row whose image is explained. None leaves the choice of rows to the job.
    row = models.BigIntegerField(null=True)
    file = models.FileField()

    objects = InProject["Inspection"].as_manager()

    def __str__(self) -> str:
        return f"Inside {self.run}"
