"""The Celery app, for the worker and for whoever nudges it."""

import os
import warnings
from typing import Any

from celery import Celery, bootsteps, signals
from celery.exceptions import SecurityWarning

from config.running.lifeline import stop_with_parent

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings.site")
# Django's checks would import every view into the worker.
os.environ["CELERY_SKIP_CHECKS"] = "1"
# As root, Celery advises an option that `mlrounds` lacks. Messages are JSON, never pickles.
warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)

# Only this task module: the kinds of job, and scikit-learn with them, belong in the fork server.
app = Celery("mlrounds", include=["projects.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


class Rounds(bootsteps.StartStopStep):
    """Starts before the broker is reached, so that jobs run even while it is down."""

    requires = ("celery.worker.components:Pool",)

    def start(self, parent: Any) -> None:
        from projects.jobs.supervision import work_through_queue
        from projects.jobs.timer import Timer

        stop_with_parent()
        Timer(parent.concurrency, lambda: parent.pool.apply_async(work_through_queue)).start()

    def close(self, parent: Any) -> None:
        stop_jobs()


app.steps["worker"].add(Rounds)


@signals.worker_shutting_down.connect
def stop_jobs(**_: object) -> None:
    """Celery would wait for running jobs. Stopping them puts them straight back in the queue."""
    from projects.jobs.supervision import stopping

    stopping.set()


@signals.setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """Celery leaves logging alone when this signal has a receiver."""
