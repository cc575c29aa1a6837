"""Mail that never holds up or fails the request that caused it."""

import logging
import threading
from collections.abc import Callable

from django.conf import settings
from django.core.mail import send_mail
from django.db import connection, transaction

log = logging.getLogger(__name__)

# One address may bounce. After this many in a row, the server itself is taken to be down.
FAILURES_IN_A_ROW = 3


def try_mail(subject: str, body: str, address: str) -> bool:
    """Whether the mail server took it."""
    try:
        send_mail(" ".join(subject.split()), body, None, [address])
    except (OSError, ValueError):
        log.exception("A message could not be mailed")
        return False
    return True


def post_after_commit(post: Callable[[], None]) -> None:
    """A thread and not a job: jobs wait behind a team's training, and would store its tokens."""

    def in_background() -> None:
        try:
            post()
        finally:
            connection.close()

    thread = threading.Thread(target=in_background, name="mail", daemon=True)
    transaction.on_commit(post if settings.JOBS_INLINE else thread.start)
