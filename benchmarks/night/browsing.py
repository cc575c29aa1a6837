"""A student's browser, and the log of what it was answered."""

import html
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from http.client import HTTPException

from tests.crowd import Reply, Student

_POLL = re.compile(r'hx-get="(/jobs/\d+/progress/)" hx-trigger="every (\d+)ms"')
_CHART = re.compile(r'<img class="chart" src="([^"]+)"')


class Stuck(Exception):
    """The student cannot go on."""


class Log:
    def __init__(self, *, idle: bool = False) -> None:
        self.idle = idle
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.faults: list[tuple[str, int | None]] = []
        # An idle site has one request at a time.
        self._turn: AbstractContextManager[object] = threading.Lock() if idle else nullcontext()

    def timed(self, name: str, send: Callable[[], Reply]) -> Reply:
        try:
            with self._turn:
                reply = send()
        except (OSError, HTTPException) as error:
            self.faults.append((name, None))
            raise Stuck(f"{name}: {error!r}") from error
        self.seconds[name].append(reply.seconds)
        if reply.status >= 400:
            self.faults.append((name, reply.status))
            raise Stuck(f"{name}: {reply.status} {reply.text[:200]}")
        return reply

    @property
    def statuses(self) -> Counter[str]:
        return Counter(f"{code // 100}xx" if code else "no answer" for _, code in self.faults)


class Browser:
    def __init__(self, student: Student, log: Log) -> None:
        self.student, self.log = student, log

    def think(self, seconds: float) -> None:
        time.sleep(0 if self.log.idle else seconds)

    def get(self, name: str, path: str) -> Reply:
        return self.log.timed(name, lambda: self.student.page(path))

    def post(self, name: str, path: str, **form: object) -> Reply:
        return self.log.timed(name, lambda: self.student.page(path, form))

    def submit(self, name: str, path: str, **form: object) -> str:
        """Gives the page that an accepted form leads to."""
        reply = self.post(name, path, **form)
        if reply.status != 302:
            raise Stuck(f"{name}: the form came back")
        return reply.headers["Location"]

    def api(self, name: str, route: str, body: object = None) -> dict:
        return self.log.timed(f"API: {name}", lambda: self.student.api(route, body)).json

    def visit(self, name: str, path: str) -> str:
        """As the page's scripts would: follows any job to its end, reloads, and loads charts."""
        page = self.get(name, path).text
        while poll := _POLL.search(page):
            time.sleep(int(poll[2]) / 1000)
            progress = self.get("job's progress", poll[1])
            page = self.get(name, path).text if "HX-Refresh" in progress.headers else progress.text
        for chart in _CHART.findall(page):
            self.get("chart", html.unescape(chart))
        return page
