"""Names a mistyped environment variable, before Django fails on it without saying which."""

import os
import re
from collections.abc import Callable
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from diagnostics.errors import Refused

Test = Callable[[str], object]


def _url(*schemes: str, host: bool = True, path: bool = True) -> Test:
    def test(text: str) -> bool:
        try:
            parts = urlsplit(text)
            _ = parts.port
        except ValueError:
            return False
        return (
            text.partition("://")[0] in schemes
            and bool(parts.hostname or not host)
            and (path or not parts.path.strip("/"))
        )

    return test


_ESCAPE = ", with any /, # or ? in the password percent-encoded"
_WHOLE: tuple[Test, str] = str.isdecimal, "a whole number, with no unit"
_EXPECTED: dict[str, tuple[Test, str]] = {
    "MLROUNDS_SITE_URL": (
        _url("http", "https", path=False),
        "an address with no path, such as https://rounds.example.edu",
    ),
    "MLROUNDS_PREDICT_URL": (
        _url("http", "https"),
        "an address such as https://predict.rounds.example.edu",
    ),
    # Without a host, these two use a socket.
    "DATABASE_URL": (
        _url("postgres", "postgresql", host=False),
        f"like postgres://user:password@host/name{_ESCAPE}",
    ),
    "REDIS_URL": (
        _url("redis", "rediss", "redis+socket", host=False),
        f"like redis://host:6379/0{_ESCAPE}",
    ),
    "MLROUNDS_EMAIL_URL": (
        _url("smtp", "smtps", "smtp+tls", "smtp+ssl"),
        f"like smtp+tls://user:password@host:587{_ESCAPE}",
    ),
    "MLROUNDS_TIME_ZONE": (lambda it: it in available_timezones(), "a zone such as Europe/Paris"),
    "MLROUNDS_TEAM_STORAGE_MB": (re.compile(r"\d*\.?\d+").fullmatch, "a number, with no unit"),
    "MLROUNDS_PREDICT_MEMORY_MB": _WHOLE,
    "MLROUNDS_PREDICT_RATE_CAP": _WHOLE,
    "MLROUNDS_JOB_SECONDS": _WHOLE,
    "MLROUNDS_JOB_MEMORY_MB": _WHOLE,
    "MLROUNDS_JOB_QUEUE_LIMIT": _WHOLE,
    "MLROUNDS_JOB_SILENCE_SECONDS": _WHOLE,
}


def check_variables() -> None:
    """An empty one is unset, as a blank line of a `.env` means. No message repeats a password."""
    for name, (test, expected) in _EXPECTED.items():
        if not (value := os.environ.get(name)):
            os.environ.pop(name, None)
        elif not test(value):
            raise Refused(f"{name} must be {expected}.")
    if os.environ.get("MLROUNDS_OIDC_ISSUER"):
        for name in "MLROUNDS_OIDC_CLIENT_ID", "MLROUNDS_OIDC_CLIENT_SECRET":
            if name not in os.environ:
                raise Refused(f"MLROUNDS_OIDC_ISSUER is set, so {name} must be too.")
