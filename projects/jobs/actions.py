from django.conf import settings
from django.db import transaction
from django.db.models import Model
from django.db.models.functions import Now

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.jobs.models import ACTIVE, RETRIABLE, Job, Status, Worked
from projects.jobs.nudges import nudge
from projects.jobs.work import within_commit
from projects.teams import quota
from projects.teams.access import require
from projects.teams.models import Project


@transaction.atomic
def enqueue(kind: str, subject: Model, *, project: Project, by: User | None) -> Job:
    """Queues `kind(subject.pk, work)`, and makes it the subject's job if it is `Worked`.

    Call it in the transaction that saves the subject. It starts after that commits, and after
    the team's earlier jobs have ended.
    """
    job = Job(project=project, by=by, kind=kind, subject_id=subject.pk)
    job.stores = quota.takes_space(subject)
    # Refusing what a job queues as it ends would throw away that job's results.
    if not within_commit.get():
        _require_room(job)
    job.save()
    if isinstance(subject, Worked):
        subject.job = job
        subject.save(update_fields=["job"])
    transaction.on_commit(nudge)
    return job


def cancel(job: Job, *, by: User) -> None:
    """Takes effect at once: a running job can no longer commit, and its next beat stops it."""
    require(by, job.project, "edit")
    Job.objects.filter(pk=job.pk, status__in=ACTIVE).update(status=Status.CANCELLED, ended=Now())
    job.refresh_from_db()
    if job.status != Status.CANCELLED:
        raise Refused("This has already ended, so there is nothing to cancel.")


def retry(job: Job, *, by: User) -> None:
    require(by, job.project, "edit")
    with transaction.atomic():
        _require_room(job)
        if not Job.objects.filter(pk=job.pk, status__in=RETRIABLE).update(
            status=Status.QUEUED, progress=0, stage="", error="", interruptions=0, ended=None
        ):
            raise Refused("Only work that failed or was cancelled can be tried again.")
        transaction.on_commit(nudge)
    job.refresh_from_db()


@transaction.atomic
def discard(thing: Model, *, by: User) -> None:
    """Deletes it, and stops any work on it."""
    if isinstance(thing, Worked) and thing.job and thing.job.active:
        cancel(thing.job, by=by)
    thing.delete()


def _require_room(job: Job) -> None:
    project = job.project
    project.lock()  # So that two teammates cannot both take the last place.
    waiting = Job.objects.filter(project=project, status=Status.QUEUED).count()
    if waiting >= settings.JOB_QUEUE_LIMIT:
        raise Refused(
            f"Your team already has {waiting} jobs waiting, and the limit is "
            f"{settings.JOB_QUEUE_LIMIT}. Wait for one to start, or cancel one."
        )
    if job.stores:
        quota.require_space(project)
