"""Stops a server when the `mlrounds up` that started it is gone, even if that was killed."""

import os
import signal
import threading

VARIABLE = "MLROUNDS_LIFELINE"


def stop_with_parent() -> None:
    """`up` holds the other end of standard input, and the system closes it when `up` dies."""
    if os.environ.pop(VARIABLE, None):
        threading.Thread(target=_wait_and_stop, daemon=True).start()


def _wait_and_stop() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def on_starting(server: object) -> None:
    """gunicorn's hook: it takes this module as its configuration."""
    stop_with_parent()
