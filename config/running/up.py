"""`mlrounds up`: the site, the prediction server and a worker, started and stopped together."""

import argparse
import errno
import fcntl
import http.client
import os
import signal
import socket
import subprocess
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from config.running import services
from config.running.processes import Died, Servers
from diagnostics.errors import Refused

START_SECONDS = 180
# Addresses that mean "every interface", and how this machine reaches each.
LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    host, ports = options.host, (options.port, options.port + 1)
    nearby = LOOPBACK_OF.get(host, host)
    for variable, port in zip(("MLROUNDS_SITE_URL", "MLROUNDS_PREDICT_URL"), ports, strict=True):
        if not os.environ.get(variable):
            os.environ[variable] = f"http://{services.address(nearby, port)}"

    signals: list[int] = []
    with _only_one() as last_was_killed:
        for port in ports:
            # The servers of an `up` that was killed take a moment to notice.
            _require_free(host, port, patience=10 if last_was_killed else 0)
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, lambda received, _: signals.append(received))
        print("Starting ML Rounds…", flush=True)
        signing_in: str | None = _prepare(demo=not options.no_demo)
        try:
            with Servers(
                services.site(host, ports[0], workers=1),
                services.predict(host, ports[1], options.workers),
                services.worker(services.JOBS_AT_ONCE),
            ) as servers:
                deadline = time.monotonic() + START_SECONDS
                while not signals:
                    servers.revive()
                    if signing_in:
                        silent = next((port for port in ports if not _healthy(nearby, port)), None)
                        if silent is None:
                            _greet(signing_in)
                            signing_in = None
                        elif time.monotonic() > deadline:
                            raise Died(
                                f"The server on port {silent} was not healthy after "
                                f"{START_SECONDS} s. The lines above should say why."
                            )
                    time.sleep(0.1 if signing_in else 0.25)
        except Died as death:
            sys.exit(str(death))
        finally:
            if signing_in:  # A new password would otherwise never be seen.
                print(signing_in, flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mlrounds up", description="Run everything on this machine.")
    add = parser.add_argument
    add("--port", type=services.port_number, default=8000, help="the site's; the next predicts")
    add("--host", default="127.0.0.1", help="the address to listen on")
    add("--workers", type=services.count, default=1, help="processes that answer predictions")
    add("--no-demo", action="store_true", help="make no first account and no example project")
    return parser


@contextmanager
def _only_one() -> Iterator[bool]:
    """Holds the data folder, and tells whether its last holder ended without letting go."""
    folder = services.data_folder()
    with (folder / "up.lock").open("a+", encoding="utf-8") as lock:
        lock.seek(0)
        holder = lock.read()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(
                f"ML Rounds is already running on the data in {folder}, at {holder}. "
                "Use that one, stop it, or set MLROUNDS_DATA_DIR to another folder."
            ) from None
        lock.truncate(0)
        try:
            os.write(lock.fileno(), os.environ["MLROUNDS_SITE_URL"].encode())
        except OSError as error:
            raise Refused(f"Nothing can be saved in {folder}: {error.strerror}.") from None
        try:
            yield bool(holder)
        finally:
            lock.truncate(0)


def _require_free(host: str, port: int, *, patience: float) -> None:
    deadline = time.monotonic() + patience
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    while True:
        try:
            socket.create_server((host, port), family=family).close()
            return
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise Refused(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
            if time.monotonic() >= deadline:
                raise Refused(
                    f"Port {port} is in use by another program. ML Rounds needs two ports in a "
                    f"row: stop that program, or choose others, such as --port {port + 100}."
                ) from None
        time.sleep(0.2)


def _prepare(*, demo: bool) -> str:
    step = services.Service("", ("-m", "config.running.prepare", *(["--demo"] if demo else [])))
    ended = subprocess.run(
        step.command,
        env=step.environment,
        cwd=services.empty_folder(),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if ended.returncode:
        sys.exit("ML Rounds did not start. The lines above say why.")
    return ended.stdout.strip()


def _healthy(host: str, port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=1)) as connection:
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False


def _greet(signing_in: str) -> None:
    greeting = (
        f"ML Rounds is ready at {os.environ['MLROUNDS_SITE_URL']}/\n\n"
        f"{signing_in}\n\n"
        f"Your data is in {services.data_folder()}. Press Ctrl-C to stop."
    )
    print(f"\n{textwrap.indent(greeting, '  ')}\n", flush=True)
