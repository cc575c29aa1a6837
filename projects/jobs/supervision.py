"""Runs claimed jobs in child processes, beats for them, and holds them to their limits."""

import logging
import multiprocessing
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from diagnostics.limits import MB
from projects.jobs import child, turns
from projects.jobs.claims import Claim, claim_next
from projects.jobs.nudges import nudge
from projects.jobs.work import USE_LESS

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.05
BEAT_SECONDS = 0.5
SCRATCH = "mlrounds-job-"

ready = threading.Event()
stopping = threading.Event()
held: set[Claim] = set()

_forks = multiprocessing.get_context("forkserver")
_starting = threading.Lock()


def work_through_queue() -> None:
    if not _wait_for_fork_server():  # Before any claim, so that its imports are on no job's clock.
        return
    try:
        while not stopping.is_set() and (claim := claim_next()):
            held.add(claim)
            try:
                if turns.next_up():
                    nudge()  # Nudges that were sent close together arrive as one.
                _supervise(claim)
            finally:
                held.discard(claim)
    except (DatabaseError, OSError, EOFError):
        logger.exception("Could not work through the queue. The timer will try again.")
        connection.close()


def _wait_for_fork_server() -> bool:
    with _starting:
        if not ready.is_set() and not stopping.is_set():
            _forks.set_forkserver_preload(["projects.jobs.preload", "projects.jobs.child"])
            # Apart, because nothing interrupts the wait for a fork, and a stop must not share it.
            forking = threading.Thread(target=_fork_once, daemon=True)
            forking.start()
            while forking.is_alive() and not stopping.is_set():
                forking.join(LOOK_SECONDS)
    return ready.is_set()


def _fork_once() -> None:
    first = _forks.Process()
    try:
        first.start()
    except (OSError, EOFError):
        logger.exception("The fork server did not start. The timer will try again.")
    else:
        first.join()
        ready.set()


def _supervise(claim: Claim) -> None:
    began = time.monotonic()
    steps, childs_end = _forks.Pipe(duplex=False)
    with steps, tempfile.TemporaryDirectory(prefix=SCRATCH) as scratch:
        process = _forks.Process(target=child.run, args=[claim, childs_end, scratch])
        with childs_end:
            process.start()
        # psutil will not signal another process that has come to have the same id.
        with suppress(psutil.NoSuchProcess):
            running = psutil.Process(process.pid)
            try:
                _watch(claim, running, steps)
            finally:
                _kill(running)
        process.join()
    # These change nothing unless the child ended without an outcome.
    if stopping.is_set():
        claim.release()
    else:
        claim.interrupt()
    logger.info("Job %s (%s) took %.3f s.", claim.job_id, claim.kind, time.monotonic() - began)


def clear_old_scratch() -> None:
    """A job that is killed together with its worker leaves its temporary files behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH}*"):
        with suppress(OSError):  # It may be another account's, or have just gone.
            if time.time() - folder.stat().st_mtime > settings.FILE_GRACE_SECONDS:
                shutil.rmtree(folder)


def _watch(claim: Claim, running: psutil.Process, steps: Connection) -> None:
    """Returns when the child has ended, or has to."""
    began = beaten = time.monotonic()
    step, helpers = child.Step(), list[psutil.Process]()
    while not stopping.is_set():
        try:
            if steps.poll(LOOK_SECONDS):
                step = steps.recv()
        except EOFError:
            return
        now = time.monotonic()
        if excess := _excess(now - began, _resident(running, *helpers)):
            _kill(running)  # First, since it may hold the lock that the next line needs.
            claim.fail(excess)
            return
        if now - beaten >= BEAT_SECONDS:
            if not _beat(claim, step):
                return
            # Not at every look, because finding them reads the whole table of processes.
            beaten, helpers = time.monotonic(), _helpers(running)


def _helpers(running: psutil.Process) -> list[psutil.Process]:
    """Those that open a job's workbooks and run its graphs."""
    found = []
    for process in running.children():
        with suppress(psutil.Error):
            # Until it starts its own program, a process shows its parent's memory as its own.
            if process.cmdline() != running.cmdline():
                found.append(process)
    return found


def _resident(*processes: psutil.Process) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _kill(running: psutil.Process) -> None:
    for process in running, *running.children():
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _excess(seconds: float, resident: int) -> str | None:
    # Resident size, because Arrow reserves gigabytes of addresses that it never uses.
    if resident > settings.JOB_MEMORY_MB * MB:
        return (
            f"This needed more than the memory limit of {settings.JOB_MEMORY_MB:,} MB, "
            f"so it was stopped. {USE_LESS}"
        )
    if seconds > settings.JOB_SECONDS:
        minutes, rest = divmod(settings.JOB_SECONDS, 60)
        limit = f"{settings.JOB_SECONDS} s" if rest else f"{minutes} min"
        return f"This ran past the time limit of {limit}, so it was stopped. {USE_LESS}"
    return None


def _beat(claim: Claim, step: child.Step) -> bool:
    try:
        return claim.beat(step.share, step.stage)
    except DatabaseError as error:
        # The work may well outlast the outage, and cannot commit if it has been reassigned.
        logger.warning("Job %s missed a heartbeat: %s", claim.job_id, error)
        connection.close()
        return True
