"""A new Postgres database and a Redis server, each for one test module alone."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

from tests.conftest import needs
from tests.stack import free_ports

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


class Redis:
    def __init__(self, folder):
        needs(shutil.which("redis-server"), "redis-server")
        self.folder, self.port = folder, free_ports()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

    def close(self):
        self.process.kill()
        self.process.wait()
