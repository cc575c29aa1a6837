from django.db import models

from projects.teams.models import Project


class Embeddings(models.Model):
    """A batch of one project's embeddings. Other projects never read it, nor learn of it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="embeddings")
    backbone = models.CharField(max_length=64)
    file = models.FileField()

    def __str__(self) -> str:
        return f"Embeddings of {self.project}"
