"""What a job's own code sees, and how its outcome reaches the row."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, transaction
from django.utils.module_loading import import_string

from diagnostics.errors import Refused
from diagnostics.progress import Progress
from projects.jobs.claims import Claim

logger = logging.getLogger(__name__)

USE_LESS = "Try fewer rows or columns, or a smaller model."


class ClaimLost(Exception):
    """The job was cancelled or handed to another worker, so its results are not wanted."""


class Work:
    """Given to every kind of job: `def kind(subject_id: int, work: Work) -> None`."""

    def __init__(self, claim: Claim, progress: Progress) -> None:
        self._claim = claim
        self.progress = progress

    @contextmanager
    def committing(self) -> Iterator[None]:
        """A job's last step: its results and "done" commit together, or neither does.

        Compute and store files first, because SQLite lets nobody else write meanwhile.
        """
        with transaction.atomic():
            yield
            if not self._claim.finish():
                raise ClaimLost


def perform(claim: Claim, progress: Progress) -> None:
    try:
        import_string(claim.kind)(claim.subject_id, Work(claim, progress))
    except ClaimLost:
        logger.info("Job %s was cancelled or reassigned; its results are dropped.", claim.job_id)
    except Refused as refusal:
        claim.fail(refusal.message)
    except ObjectDoesNotExist as error:
        logger.warning("Job %s has lost a row that it needs: %s", claim.job_id, error)
        claim.fail("Something that this work needs was deleted before it could finish.")
    except MemoryError:
        claim.fail(f"This needed more memory than the server has. {USE_LESS}")
    except (OperationalError, InterfaceError):
        logger.exception("Job %s lost the database.", claim.job_id)
        claim.interrupt()
    except Exception:
        # Whatever the bug, the row must end, or its team would wait for ever.
        logger.exception("Job %s failed.", claim.job_id)
        claim.fail(
            "This stopped because of a fault in ML Rounds, not because of anything you did. "
            f"Whoever runs the site can find the details in its log, under job {claim.job_id}."
        )
    else:
        claim.finish()  # For a job that had nothing to commit.
        for name in settings.JOB_FOLLOW_UPS:
            import_string(name)(claim.job_id)
