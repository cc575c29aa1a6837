"""Requests that are tried again when the network or the server stumbles."""

from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

# Every method is retried: the only request that makes anything has an idempotency key.
RETRY = Retry(
    total=5,
    backoff_factor=0.5,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
)
SECONDS = 120


class Refused(ValueError):
    """The site, or the client on its behalf, will not take this. The message says why."""


class Unreachable(ConnectionError):
    """The site gave no useful answer, even when asked again."""


class Connection:
    def __init__(self, url: str, secret: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise Refused(f"The address must start with https:// or http://, unlike {url!r}.")
        if not (secret.strip().isascii() and secret.strip().isprintable()):
            raise Refused("That is not a token or a key. Copy it again.")
        self.url, self._secret = url.rstrip("/"), secret.strip()
        self._session = requests.Session()
        # As a plain header it would lose to an entry in ~/.netrc.
        self._session.auth = self._sign
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._secret}"
        return request

    def ask(self, method: str, path: str, **options: Any) -> requests.Response:
        try:
            reply = self._session.request(method, self.url + path, timeout=SECONDS, **options)
        except requests.RequestException as error:
            raise Unreachable(
                f"{self.url} cannot be reached from here ({type(error).__name__})."
            ) from error
        if reply.status_code >= 500:
            raise Unreachable(f"{self.url} answered with error {reply.status_code}.")
        if not reply.ok:
            raise Refused(_reason(reply))
        if reply.history or "html" in reply.headers.get("Content-Type", ""):
            raise Refused(f"{self.url} led to {reply.url}. Use the site's own address.")
        return reply


def _reason(reply: requests.Response) -> str:
    if "json" not in reply.headers.get("Content-Type", ""):
        return f"{reply.url} answered {reply.status_code} {reply.reason}."
    return " ".join(
        ("" if field == "detail" else f"{field}: ")
        + (" ".join(map(str, said)) if isinstance(said, list) else str(said))
        for field, said in reply.json().items()
    )
