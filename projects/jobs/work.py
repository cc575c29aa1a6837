"""What a job's own code sees, and how its outcome reaches the row."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils.module_loading import import_string

from diagnostics.errors import Refused
from diagnostics.progress import Progress
from projects.jobs.claims import Claim
from projects.teams.models import Project
from projects.teams.quota import require_space
from projects.web.outages import DATABASE_AWAY, outage_behind

logger = logging.getLogger(__name__)

USE_LESS = "Try fewer rows or columns, or a smaller model."

within_commit = ContextVar("within_commit", default=False)


class ClaimLost(Exception):
    """The job was cancelled or handed to another worker, so its results are not wanted."""


class Work:
    """Given to every kind of job: `def kind(subject_id: int, work: Work) -> None`."""

    def __init__(self, claim: Claim, progress: Progress) -> None:
        self._claim = claim
        self._progress = progress

    def progress(self, share: float, stage: str) -> None:
        _doubt_connection()
        self._progress(share, stage)

    @contextmanager
    def committing(self) -> Iterator[None]:
        """A job's last step: its results and "done" commit together, or neither does.

        Compute and store files first, because SQLite lets nobody else write meanwhile.
        """
        _doubt_connection()
        with transaction.atomic():
            entered = within_commit.set(True)
            try:
                yield
            finally:
                within_commit.reset(entered)
            if not self._claim.finish():
                raise ClaimLost


def _doubt_connection() -> None:
    """Has the next query check it first, which Django arranges only as a request begins.

    Otherwise a connection that was dropped during an hour's fit would cost the whole fit.
    """
    connection.health_check_done = False


def perform(claim: Claim, progress: Progress) -> None:
    try:
        # The jobs ahead of this one may have filled the team's space since it was queued.
        for project in Project.objects.filter(jobs=claim.job_id, jobs__stores=True):
            require_space(project)
        import_string(claim.kind)(claim.subject_id, Work(claim, progress))
        claim.finish()  # For a job that had nothing to commit.
    except ClaimLost:
        logger.info("Job %s was cancelled or reassigned; its results are dropped.", claim.job_id)
    except Exception as error:  # noqa: BLE001 - the row must end, or its team would wait for ever
        _end(claim, error)
    else:
        _follow_up(claim)


def _end(claim: Claim, error: Exception) -> None:
    if (outage := outage_behind(error)) and outage is not DATABASE_AWAY:
        logger.error("Job %s failed. %s: %s", claim.job_id, outage.title, error)
        claim.fail(outage.message)
    elif isinstance(error, Refused):
        claim.fail(error.message)
    elif isinstance(error, ObjectDoesNotExist):
        logger.warning("Job %s has lost a row that it needs: %s", claim.job_id, error)
        claim.fail("Something that this work needs was deleted before it could finish.")
    elif isinstance(error, MemoryError):
        claim.fail(f"This needed more memory than the server has. {USE_LESS}")
    elif isinstance(error, OperationalError | InterfaceError):
        logger.error("Job %s lost the database.", claim.job_id, exc_info=error)
        claim.interrupt()
    else:
        logger.error("Job %s failed.", claim.job_id, exc_info=error)
        claim.fail(
            "This stopped because of a fault in ML Rounds, not because of anything you did. "
            f"Whoever runs the site can find the details in its log, under job {claim.job_id}."
        )


def _follow_up(claim: Claim) -> None:
    for name in settings.JOB_FOLLOW_UPS:
        try:
            import_string(name)(claim.job_id)
        except Exception:  # The job is done, and a page can work out what was not cached.
            logger.exception("Job %s is done, but %s failed after it.", claim.job_id, name)
