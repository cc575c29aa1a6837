"""Keeps a set of servers running, and stops them together."""

import subprocess
import sys
import time
from typing import Self

from config.running import lifeline
from config.running.services import Service, empty_folder

STOP_SECONDS = 15
# A server that dies this often within a minute is broken rather than unlucky.
QUICK_DEATHS = 4


class Died(Exception):
    """A server cannot be kept running."""


class Server:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.process = self._start()
        self._deaths: list[float] = []

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self.service.command,
            env=self.service.environment | {lifeline.VARIABLE: "1"},
            cwd=empty_folder(),
            stdin=subprocess.PIPE,
        )

    def revive(self) -> None:
        if (code := self.process.poll()) is None:
            return
        how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        now = time.monotonic()
        self._deaths = [death for death in self._deaths if now - death < 60] + [now]
        if len(self._deaths) >= QUICK_DEATHS:
            raise Died(
                f"The {self.service.title} {how}, and has now stopped {QUICK_DEATHS} times in a "
                "minute, so ML Rounds has stopped too. The lines above should say why."
            )
        print(f"The {self.service.title} {how}. Starting it again.", file=sys.stderr)
        self.process = self._start()


class Servers:
    def __init__(self, *services: Service) -> None:
        self._servers = [Server(service) for service in services]

    def __enter__(self) -> Self:
        return self

    def revive(self) -> None:
        for server in self._servers:
            server.revive()

    def __exit__(self, *_: object) -> None:
        for server in self._servers:
            server.process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for server in self._servers:
            try:
                server.process.wait(deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                server.process.kill()
                server.process.wait()
