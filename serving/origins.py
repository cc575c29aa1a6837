import re
from contextlib import suppress
from urllib.parse import urlsplit

from diagnostics.errors import Refused

_USUAL_PORTS = {"http": 80, "https": 443}


def as_origin(text: str) -> str:
    """As a browser would send it, even from a whole address copied out of the address bar."""
    if text.strip() == "*":
        return "*"
    with suppress(ValueError):
        parts = urlsplit(text.strip())
        host = (parts.hostname or "").encode("idna").decode()
        if parts.scheme and re.fullmatch(r"[a-z0-9_.:-]{1,253}", host):
            port = "" if parts.port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
            return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"
    raise Refused(
        f"“{text[:80]}” is not an origin. Write one like https://app.example.org or "
        "http://localhost:5173, or * for every page.",
        field="allowed_origins",
    )
