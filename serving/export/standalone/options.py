"""What the environment may change. Each function refuses a value that it cannot use."""

import os

from diagnostics.errors import Refused
from serving.export.standalone import layout
from serving.origins import as_origin


def key() -> str | None:
    text = os.environ.get("API_KEY")
    if text is None:
        return None
    # An empty one is most often a misspelt shell variable, and must not open the API to all.
    if not (text.strip() and text.isascii() and text.strip().isprintable()):
        raise Refused(
            "API_KEY is empty, or has a character that a header cannot carry. "
            "Use ASCII letters, digits and punctuation, or leave it unset to need no key."
        )
    return text.strip()


def origins() -> frozenset[str]:
    listed = os.environ.get("ALLOWED_ORIGINS", "").replace(",", " ").split()
    return frozenset(map(as_origin, listed))


def port() -> int:
    return _whole_number("PORT", layout.PORT, 65_535)


def workers() -> int:
    return _whole_number("WORKERS", 1, 64)


def _whole_number(name: str, default: int, highest: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or not 1 <= int(text) <= highest:
        raise Refused(f"{name} must be a whole number from 1 to {highest}, not “{text}”.")
    return int(text)
