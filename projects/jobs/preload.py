"""Imported by the fork server alone, so that no job pays for imports.

Nothing here may compute or open the database: a process that has used OpenMP hangs after a fork.
"""

import gc
import logging
import os
import signal
import threading
from importlib import import_module

import django
from django.conf import settings
from django.utils.module_loading import autodiscover_modules, import_string

# Ctrl-C reaches the whole process group, but what it means for a job is the worker's call.
# Set here, it holds in each child from the moment of its fork.
signal.signal(signal.SIGINT, signal.SIG_IGN)


def _exit_with_worker(worker: int) -> None:
    """The fork server watches its worker only after this module, and a first compile is long."""
    while not _loaded.wait(0.1):
        if os.getppid() != worker:
            os._exit(1)


_loaded = threading.Event()
_watcher = threading.Thread(target=_exit_with_worker, args=[os.getppid()], daemon=True)
_watcher.start()
django.setup()

try:
    for name in settings.JOB_PRELOAD:
        import_module(name)
    autodiscover_modules("tasks")
    for name in settings.JOB_WARM_UPS:
        import_string(name)()
except Exception:
    # The jobs that need the broken part then fail with a reason, and the rest still run.
    logging.getLogger(__name__).exception("Could not preload everything that jobs use.")

_loaded.set()
_watcher.join()  # No thread may be running at a fork.

# A collection in a child would touch, and so copy, every page that these objects are on.
gc.freeze()
