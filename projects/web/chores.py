"""Work that a process of the site repeats in the background."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

logger = logging.getLogger(__name__)


def repeat(chore: Callable[[], object], seconds: float, name: str) -> None:
    """`name` completes "Could not look for ..." in the log."""

    def now_and_then() -> None:
        while True:
            time.sleep(seconds)
            try:
                chore()
            except Exception:  # Whatever is down, this thread must be there when it comes back.
                logger.exception("Could not look for %s, and will try again.", name)
            connection.close()

    threading.Thread(target=now_and_then, name=name, daemon=True).start()
