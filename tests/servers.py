"""A new Postgres database and servers to stop and start, each for one test module alone."""

import os
import shutil
import uuid
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import psycopg

from tests.conftest import needs
from tests.stack import free_ports, gone, wait_for

POSTGRES = os.environ.get("TEST_POSTGRES_URL", "postgres://127.0.0.1:5432/postgres")


@contextmanager
def new_database():
    try:
        server = psycopg.connect(POSTGRES, autocommit=True, connect_timeout=5)
    except psycopg.OperationalError:
        needs(False, "Postgres (TEST_POSTGRES_URL)")
    name = f"mlrounds_test_{uuid.uuid4().hex}"
    with server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(POSTGRES)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def kill(processes):
    """psutil will not signal another process that has come to have the same id."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: all(map(gone, processes)))


def descendants(process):
    with suppress(psutil.NoSuchProcess):
        return process.children(recursive=True)
    return []


class Program:
    """A server, started at once. What it prints is added to `log`, and `options` go to Popen."""

    def __init__(self, log, *command, **options):
        self._log, self._command, self._options = log, list(map(str, command)), options
        self.process = None
        self.start()

    def start(self):
        """Unless it is running, as Docker's restart policy would."""
        if self.process is None or self.process.poll() is not None:
            with self._log.open("ab") as log:
                self.process = psutil.Popen(self._command, stdout=log, stderr=log, **self._options)

    @property
    def family(self):
        return [self.process, *descendants(self.process)]

    def close(self):
        kill(self.family)
        self.process.wait()


class Redis(Program):
    def __init__(self, folder):
        needs(shutil.which("redis-server"), "redis-server")
        self.port = free_ports()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""
        super().__init__(folder / "redis.log", *command, cwd=folder)
