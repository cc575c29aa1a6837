"""Tells the workers to look at the queue. A lost nudge only means waiting for their timer."""

import functools
import logging
import multiprocessing
import threading

from django.conf import settings
from django.utils.module_loading import import_string

from diagnostics.progress import silent
from projects.jobs.claims import claim_next
from projects.jobs.work import perform

logger = logging.getLogger(__name__)

TASK = "projects.jobs.tasks.work_through_queue"


def nudge() -> None:
    """Returns at once, whatever state the broker is in."""
    if settings.JOBS_INLINE:
        while claim := claim_next():
            perform(claim, silent)
    elif multiprocessing.parent_process() is None:  # After a job, its worker looks anyway.
        _sender().set()


@functools.cache
def _sender() -> threading.Event:
    wanted = threading.Event()
    threading.Thread(target=_send_when, args=[wanted], name="nudges", daemon=True).start()
    return wanted


def _send_when(wanted: threading.Event) -> None:
    app = import_string(settings.JOB_CELERY_APP)
    while wanted.wait():
        wanted.clear()
        try:
            app.send_task(TASK)
        except Exception:  # Each transport has errors of its own, and none may end this thread.
            logger.exception("The broker took no message. Queued jobs start once it is back.")
