"""Stops a process when the one that started it is gone, even if that was killed."""

import os
import signal
import threading
from typing import Any

VARIABLE = "MLROUNDS_LIFELINE"


def stop_with_parent() -> None:
    """`up` holds the other end of standard input, and the system closes it when `up` dies."""
    if os.environ.pop(VARIABLE, None):
        # A closed terminal is for `up` to act on. Celery would restart, and lose the lifeline.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        threading.Thread(target=_wait_and_stop, daemon=True).start()


def _wait_and_stop() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def on_starting(server: Any) -> None:
    """gunicorn's hook, like the next: it takes this module as its configuration."""
    stop_with_parent()
    server.lifeline = os.pipe()


def post_fork(server: Any, worker: object) -> None:
    """An orphaned worker would hold the port for longer than a new master waits for it."""
    own_end, masters_end = server.lifeline
    os.close(masters_end)
    threading.Thread(target=_wait_and_exit, args=[own_end], daemon=True).start()


def _wait_and_exit(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(1)
