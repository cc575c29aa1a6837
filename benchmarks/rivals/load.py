"""Starts a server, loads it with wrk, and reads what that cost."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from tests.stack import gone, wait_for

CONNECTIONS, SECONDS, ROUNDS = 8, 2, 2
WRK_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
function init(arguments) wrk.body = io.open(arguments[1]):read("*a") end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests - errors.status, summary.duration, latency:percentile(99),
        errors.status + errors.connect + errors.read + errors.write + errors.timeout)
end
"""


@dataclass(frozen=True, order=True)
class Speed:
    # Successes alone.
    per_second: float
    p99_ms: float
    cpu_ms: float
    failed: int


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    folder: Path
    url: str
    key: str

    @property
    def processes(self) -> list[psutil.Process]:
        first = psutil.Process(self.process.pid)
        return [first, *first.children(recursive=True)]

    @property
    def memory_mib(self) -> float:
        """A shared page counts once on Linux, and not at all elsewhere."""
        sizes = [process.memory_full_info() for process in self.processes]
        return sum(getattr(size, "pss", size.uss) for size in sizes) / 2**20

    @property
    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def ask(self, body: object) -> Any:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}
        request = Request(self.url, json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=120) as reply:
            return json.load(reply)

    def wait_until_ready(self, body: object) -> None:
        def answers() -> bool:
            log = (self.folder / "server.log").read_text()
            try:
                self.ask(body)
            except OSError as error:
                refused = isinstance(error, HTTPError) and error.code != 503
                if refused or self.process.poll() is not None:
                    sys.exit(f"{self.url}: {error}\n{log}")
                return False
            return True

        wait_for(answers, 300, every=0.2)
        # Until the other worker has started too.
        self.settle()

    def settle(self) -> None:
        """Waits for work that is under way, such as the requests that wrk left behind."""

        def idle() -> bool:
            before = self.cpu_seconds
            time.sleep(0.1)
            return self.cpu_seconds - before < 0.025

        wait_for(idle, every=0)

    def speed(self, body: object) -> Speed:
        """Its best round after one to warm up: whatever else happens can only slow it down."""
        (self.folder / "body.json").write_text(json.dumps(body))
        (self.folder / "wrk.lua").write_text(WRK_SCRIPT)
        self._round(1)
        return max(self._round(SECONDS) for _ in range(ROUNDS))

    def _round(self, seconds: int) -> Speed:
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s", "-swrk.lua"]
        command += [f"-HAuthorization: Bearer {self.key}", self.url, "--", "body.json"]
        before = self.cpu_seconds
        printed = subprocess.check_output(command, cwd=self.folder)
        cpu_seconds = self.cpu_seconds - before
        self.settle()
        answered, micros, p99, failed = map(int, printed.split()[-4:])
        return Speed(
            answered / micros * 1e6, p99 / 1e3, cpu_seconds * 1e3 / (answered or 1), failed
        )


@contextmanager
def serving(
    command: list[str], environment: dict[str, str], folder: Path, url: str, key: str = "none"
) -> Iterator[Server]:
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        server = Server(process, folder, url, key)
        try:
            yield server
        finally:
            with suppress(ProcessLookupError, psutil.NoSuchProcess):
                started = server.processes
                os.killpg(process.pid, signal.SIGTERM)
                wait_for(lambda: all(map(gone, started)))
