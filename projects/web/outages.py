"""Failures of the machine and not of the code: a full disk, or a database or S3 that is away."""

import errno
import sqlite3
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


@dataclass(frozen=True)
class Outage:
    status: int
    title: str
    message: str


DISK_FULL = Outage(
    507,
    "The server is out of room",
    "The server's disk is full, so this was not saved. Earlier work is safe. "
    "Try again once whoever runs the site has made room.",
)
DATABASE_AWAY = Outage(
    503,
    "The database is not answering",
    "The site's database is restarting, busy or out of reach. Saved work is safe, but anything "
    "that you have just sent may not have arrived. Try again in a minute.",
)
STORE_AWAY = Outage(
    503,
    "Storage cannot be reached",
    "The site's file storage cannot be reached, so this could not be done. Saved work is safe. "
    "Try again in a minute, and tell whoever runs the site if it goes on.",
)
_FAULT = "The fault is ours, and it is in the server's log. Your saved work is safe."

_SQLITE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_BUSY: DATABASE_AWAY,
    sqlite3.SQLITE_CANTOPEN: DATABASE_AWAY,
    sqlite3.SQLITE_IOERR: DATABASE_AWAY,
}
# The classes of Postgres's codes for a lost connection, a lack of resources and a shutdown.
_POSTGRES_AWAY = ("08", "53", "57P")
_POSTGRES_DISK_FULL = "53100"


def outage_behind(error: BaseException | None) -> Outage | None:
    """Django's `OperationalError` alone does not say: it also stands for a missing table."""
    for cause in _causes(error):
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return DISK_FULL
        # By package, since importing these would slow the start of sites that have no S3.
        if type(cause).__module__.partition(".")[0] in ("botocore", "s3transfer"):
            return STORE_AWAY
        if isinstance(cause, sqlite3.OperationalError):
            return _SQLITE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
        if isinstance(cause, OperationalError) and hasattr(cause.__cause__, "sqlstate"):
            code = cause.__cause__.sqlstate  # type: ignore[union-attr]
            if code == _POSTGRES_DISK_FULL:
                return DISK_FULL
            # Without a code, the server never answered.
            return DATABASE_AWAY if code is None or code.startswith(_POSTGRES_AWAY) else None
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike `process_exception` also sees errors in middleware."""
    outage = outage_behind(sys.exception()) or Outage(500, "Something broke", _FAULT)
    headers = {"Retry-After": "5"} if outage.status == 503 else {}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": outage.message}, status=outage.status, headers=headers)
    # Without the request, because the top bar would ask the database who is signed in.
    page = render_to_string("500.html", {"outage": outage, "sent": request.method == "POST"})
    return HttpResponse(page, status=outage.status, headers=headers)
