"""A client of a running stack, for benchmarks that time the site from outside."""

import json
import uuid
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.stack import Stack, wait_for


class Caller:
    """One account, signed in to the pages and to the API."""

    def __init__(self, stack: Stack, email: str = "bench@example.org") -> None:
        self.url, self.cookies = stack.url, CookieJar()
        self.open = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies)).open
        password, self.token = stack.add_user(email)
        self.page("/accounts/login/")
        self.submit("/accounts/login/", login=email, password=password)

    def page(self, path: str) -> bytes:
        with self.open(self.url + path) as reply:
            return reply.read()

    def submit(self, path: str, **fields: object) -> str:
        """Posts a form, and returns the path that it ends on."""
        csrf = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        body = urlencode({**fields, "csrfmiddlewaretoken": csrf}, doseq=True).encode()
        with self.open(self.url + path, body) as reply:
            reply.read()
            return reply.url.removeprefix(self.url)

    def api(self, route: str, body: object = None) -> Any:
        """GET, or POST when there is a body. A Path goes as the multipart field `file`."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        if isinstance(body, Path):
            edge = uuid.uuid4().hex
            headers["Content-Type"] = f"multipart/form-data; boundary={edge}"
            head = f'Content-Disposition: form-data; name="file"; filename="{body.name}"'
            data = b"\r\n".join(
                [f"--{edge}\r\n{head}\r\n".encode(), body.read_bytes(), f"--{edge}--".encode()]
            )
        else:
            data = None if body is None else json.dumps(body).encode()
        with self.open(Request(f"{self.url}/api/v1/{route}", data, headers)) as reply:
            return json.load(reply)

    def make(self, route: str, body: object) -> Any:
        """Starts background work, and waits until it is done."""
        own = f"{route.split('/')[-2]}/{self.api(route, body)['id']}/"

        def ended() -> Any:
            made = self.api(own)
            return made if made["status"] not in ("queued", "running") else None

        made = wait_for(ended, seconds=900, every=0.03)
        assert made["status"] == "done", made["error"]
        return made

    def diagnosed(self, file: Path, target: str, model: str = "boosting") -> Any:
        """From the upload to a finished run."""
        project = self.api("projects/", {"name": file.name})["id"]
        dataset = self.make(f"projects/{project}/datasets/", file)["id"]
        self.api(f"projects/{project}/goals/", {"target": target})
        split = self.make(f"datasets/{dataset}/splits/", {})["id"]
        return self.make(f"splits/{split}/runs/", {"model": model})
