"""Each worker's rounds: recover silent jobs, start forgotten ones, and collect unused files."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from projects.files.collector import collect
from projects.jobs import supervision, turns
from projects.jobs.claims import silent_claims

logger = logging.getLogger(__name__)

TICK_SECONDS = 1


def tidy() -> None:
    supervision.clear_old_scratch()
    for name in settings.BEFORE_COLLECTING:
        import_string(name)()
    collect()


class Timer:
    def __init__(self, slots: int, start_work: Callable[[], object]) -> None:
        self._slots = slots
        self._start_work = start_work
        self._patient_until = 0.0

    def start(self) -> None:
        self._start_work()
        # A thread each, so that listing a slow store delays no job.
        for chore, seconds in (self.tick, TICK_SECONDS), (tidy, settings.FILE_COLLECT_SECONDS):
            threading.Thread(target=self._repeat, args=[chore, seconds], daemon=True).start()

    def tick(self) -> None:
        if time.monotonic() >= self._patient_until:
            # This worker's own jobs fall silent too when a laptop sleeps, but they are alive.
            for claim in set(silent_claims()) - supervision.held:
                logger.warning("Job %s has lost its worker.", claim.job_id)
                claim.interrupt()
        if turns.next_up() and len(supervision.held) < self._slots:
            self._start_work()
        if supervision.ready.is_set():
            settings.JOB_PULSE_FILE.touch()

    def _repeat(self, chore: Callable[[], object], seconds: float) -> None:
        while not supervision.stopping.wait(seconds):
            try:
                chore()
            except Exception:  # Whatever is down, the timer must be there when it comes back.
                logger.exception("The worker's timer failed, and will try again.")
                connection.close()
                # Nobody could beat during an outage, so give the other workers time to.
                self._patient_until = time.monotonic() + settings.JOB_SILENCE_SECONDS
