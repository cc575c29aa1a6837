"""A worker's hold on a job. Every write is conditional, so a stale holder changes nothing."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from projects.jobs import turns
from projects.jobs.models import Job, Status


@dataclass(frozen=True)
class Claim:
    job_id: int
    attempt: int
    kind: str
    subject_id: int

    @property
    def _row(self) -> QuerySet[Job]:
        """Empty once the job has ended, been cancelled or gone to another worker."""
        return Job.objects.filter(pk=self.job_id, attempt=self.attempt, status=Status.RUNNING)

    def beat(self, progress: float, stage: str) -> bool:
        """Whether the claim still holds. The database's clock is the one all workers share."""
        return bool(self._row.update(heartbeat=Now(), progress=progress, stage=stage))

    def finish(self) -> bool:
        return bool(self._row.update(status=Status.DONE, progress=1, stage="", ended=Now()))

    def fail(self, error: str) -> None:
        self._row.update(status=Status.FAILED, error=error, ended=Now())

    def release(self) -> None:
        """Back to the queue without spending a try."""
        self._row.update(status=Status.QUEUED, progress=0, stage="")

    def interrupt(self) -> None:
        """Back to the queue, unless this was the last try."""
        self._row.filter(interruptions__lt=settings.JOB_TRIES - 1).update(
            status=Status.QUEUED, progress=0, stage="", interruptions=F("interruptions") + 1
        )
        self.fail(
            f"This was interrupted {settings.JOB_TRIES} times, so it was given up. The server may "
            "be restarting or short of memory. Try again, or tell whoever runs the site."
        )


def claim_next() -> Claim | None:
    while (job := turns.next_up()) is not None:
        unclaimed = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Status.QUEUED)
        try:
            with transaction.atomic():
                won = unclaimed.update(
                    status=Status.RUNNING,
                    attempt=job.attempt + 1,
                    started=timezone.now(),
                    heartbeat=Now(),
                )
        except IntegrityError:  # Another worker has just started a job of the same team.
            continue
        if won:
            return Claim(job.pk, job.attempt + 1, job.kind, job.subject_id)
    return None


def silent_claims() -> list[Claim]:
    """Those whose heartbeat has stopped."""
    since = Now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    silent = Job.objects.filter(status=Status.RUNNING, heartbeat__lt=since)
    return [Claim(*row) for row in silent.values_list("pk", "attempt", "kind", "subject_id")]
