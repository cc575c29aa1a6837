"""The process that runs one job, forked from a server that has already done the importing."""

import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from dataclasses import dataclass
from multiprocessing.connection import Connection
from shutil import rmtree

from django.db import Error as DatabaseError
from django.db import connections

from projects.jobs.claims import Claim
from projects.jobs.work import perform

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    share: float = 0
    stage: str = ""


def run(claim: Claim, supervisor: Connection, scratch: str) -> None:
    # A stop may be sent to the whole process group, but what it means here is the worker's call.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_worker, args=[scratch], daemon=True).start()
    tempfile.tempdir = scratch
    sending = threading.Lock()

    def progress(share: float, stage: str) -> None:
        with sending:  # Fits report from several threads.
            supervisor.send(Step(min(max(float(share), 0), 1), stage))

    try:
        perform(claim, progress)
    except DatabaseError as error:  # The worker then queues the job again.
        logger.warning("Job %s could not record how it ended: %s", claim.job_id, error)
    connections.close_all()


def _exit_with_worker(scratch: str) -> None:
    worker = multiprocessing.parent_process()
    assert worker is not None
    worker.join()
    rmtree(scratch, ignore_errors=True)
    os._exit(1)
