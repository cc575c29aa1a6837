#!/usr/bin/env python
"""Stand in for `docker compose` where there is no engine: run each service as a plain process.

`health` starts the services, passes their health checks and stops them. `up --port N` keeps them
running, and anything else is an `mlrounds` command, so this can take that program's place.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import yaml

HEALTH_PORT = 17_000


class Services:
    def __init__(self, port: int) -> None:
        text = Path(__file__).with_name("resolved.yml").read_text()
        # Only addresses change: containers have their own, and processes share the loopback.
        for theirs, ours in {
            "mlrounds@postgres:5432": urlsplit(os.environ["DATABASE_URL"]).netloc,
            "redis:6379": urlsplit(os.environ["REDIS_URL"]).netloc,
            "0.0.0.0": "127.0.0.1",
            "localhost": "127.0.0.1",
            ":8000": f":{port}",
            ":8001": f":{port + 1}",
        }.items():
            text = text.replace(theirs, ours)
        self.services = yaml.safe_load(text)["services"]
        self.ports = {"8000": str(port), "8001": str(port + 1)}

    def start(self, name: str, command: list[str] | None = None) -> subprocess.Popen[bytes]:
        service = self.services[name]
        words = [self.ports.get(word, word) for word in command or service["command"]]
        return subprocess.Popen(words, env=os.environ | service["environment"])

    def await_health(self, name: str, process: subprocess.Popen[bytes]) -> None:
        _, *check = self.services[name]["healthcheck"]["test"]
        deadline = time.monotonic() + 90
        while self.start(name, ["sh", "-c", '"$@" > /dev/null 2>&1', "-", *check]).wait():
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"FAILED: {name} did not become healthy")
            time.sleep(1)
        print(f"ok: {name} is healthy", flush=True)

    @contextmanager
    def running(self) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
        if self.start("migrate").wait():
            sys.exit("FAILED: the migrations")
        with ExitStack() as stack:
            processes = {}
            for name in ("site", "predict", "worker"):
                processes[name] = stack.enter_context(self.start(name))
                stack.callback(processes[name].terminate)
            yield processes


def main(arguments: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if arguments[0] == "up":
        with Services(int(arguments[arguments.index("--port") + 1])).running():
            signal.pause()
    elif arguments[0] == "health":
        services = Services(HEALTH_PORT)
        with services.running() as processes:
            for name, process in processes.items():
                services.await_health(name, process)
    else:
        sys.exit(Services(HEALTH_PORT).start("site", ["mlrounds", *arguments]).wait())


if __name__ == "__main__":
    main(sys.argv[1:])
