"""The end of a deleted project. The worker's parent imports this, so it needs only models."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from projects.semester.models import SharedTask
from projects.teams.models import Project

UNDO_FOR = timedelta(days=30)


def purge_expired() -> None:
    purge(Project.with_deleted.filter(deleted__lte=timezone.now() - UNDO_FOR))


def purge(projects: QuerySet[Project]) -> None:
    """Deletes their rows. The collector then frees each file that nothing else uses."""
    for pk in list(projects.values_list("pk", flat=True)):
        with transaction.atomic():
            # Asked again under the lock: it may have been restored, or purged by another worker.
            if project := projects.select_for_update().filter(pk=pk).first():
                SharedTask.objects.filter(job__project=project).delete()
                project.delete()
