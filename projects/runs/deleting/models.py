from django.db import models

from projects.datasets.models import Split


class PastDevUse(models.Model):
    """What a deleted run or analysis leaves behind: it still led the team to fit its dev set."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="past_dev_uses")
    created = models.DateTimeField()
    dev_uses = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.dev_uses} uses of the dev set of {self.split}"
