"""Requests that are tried again when the network or the server stumbles."""

import io
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import encode_multipart_formdata
from urllib3.util import Retry

# Every method is retried: a request that makes anything is known again when it is repeated.
RETRY = Retry(
    total=5,
    backoff_factor=0.5,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
)
SECONDS = 120

Show = Callable[[str], None]


class Refused(ValueError):
    """The site, or the client on its behalf, will not take this. The message says why."""


class TooLarge(Refused):
    """More than one request may hold."""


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
        if reply.status_code in (503, 507) and "json" in reply.headers.get("Content-Type", ""):
            raise Unreachable(_reason(reply))
        if reply.status_code >= 500:
            raise Unreachable(f"{self.url} answered with error {reply.status_code}.")
        if not reply.ok:
            raise (TooLarge if reply.status_code == 413 else Refused)(_reason(reply))
        if reply.history or "html" in reply.headers.get("Content-Type", ""):
            raise Refused(f"{self.url} led to {reply.url}. Use the site's own address.")
        return reply

    def upload(self, path: str, fields: Mapping[str, Any], show: Show, *, key: str = "") -> Any:
        """A field is text, or a file as its name and its bytes. Gives the answer's JSON."""
        body, kind = encode_multipart_formdata(fields)
        headers = {"Content-Type": kind, "Idempotency-Key": key}
        return self.ask("POST", path, data=_Sending(body, show), headers=headers).json()

    def download(self, path: str, show: Show) -> io.BytesIO:
        show("Asking for the rows")
        # urllib3 tries again only until an answer begins, and this one may be long.
        for _ in range(1 + (RETRY.total or 0)):
            file = io.BytesIO()
            with self.ask("GET", path, stream=True) as reply, suppress(requests.RequestException):
                for chunk in reply.iter_content(1 << 20):
                    file.write(chunk)
                    show(f"Received {file.tell() / 1e6:,.0f} MB")
                return file
        raise Unreachable(f"The download from {self.url} keeps breaking off.")


class _Sending(io.BytesIO):
    """A request's body that says how much of it has gone. A retry winds it back."""

    def __init__(self, body: bytes, show: Show) -> None:
        super().__init__(body)
        self._size, self._show = len(body), show

    def read(self, size: int | None = -1) -> bytes:
        self._show(f"{self.tell() / self._size:.0%} Sending {self._size / 1e6:,.1f} MB")
        return super().read(size)


def _reason(reply: requests.Response) -> str:
    if "json" not in reply.headers.get("Content-Type", ""):
        return f"{reply.url} answered {reply.status_code} {reply.reason}."
    return " ".join(
        ("" if field == "detail" else f"{field}: ")
        + (" ".join(map(str, said)) if isinstance(said, list) else str(said))
        for field, said in reply.json().items()
    )
