"""The two ways to run a site, from servers that the drill starts and so may kill."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.drill.disk import Disk
from benchmarks.harness import Skipped
from tests.stack import COMMAND, clean_environment, free_ports, gone, wait_for

MEMORY_MB = 600
ROOT = Path(__file__).parents[2]


def kill(processes: list[psutil.Process]) -> None:
    """psutil will not signal another process that has come to have the same id."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: all(map(gone, processes)))


def descendants(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return process.children(recursive=True)
    return []


class Program:
    def __init__(self, log: Path, *command: object, **options: Any) -> None:
        self._log, self._command, self._options = log, list(map(str, command)), options
        self.process: psutil.Popen | None = None

    def revive(self) -> None:
        """Starts it unless it is running, as Docker's restart policy would."""
        if self.process is None or self.process.poll() is not None:
            with self._log.open("ab") as log:
                self.process = psutil.Popen(
                    self._command, stdout=log, stderr=log, start_new_session=True, **self._options
                )

    @property
    def family(self) -> list[psutil.Process]:
        return [self.process, *descendants(self.process)] if self.process else []


class SetUp:
    """Everything is stored on `disk`, temporary files included. The logs are beside it."""

    name: str

    def __init__(self, folder: Path, disk: Disk, port: int | None) -> None:
        self.folder, self.disk, self.data = folder, disk, disk.path / "data"
        self.port = port or free_ports()
        self.url = f"http://127.0.0.1:{self.port}"
        self.predict_url = f"http://127.0.0.1:{self.port + 1}"
        (disk.path / "tmp").mkdir()
        self.env = clean_environment(
            self.data,
            TMPDIR=str(disk.path / "tmp"),
            MLROUNDS_SITE_URL=self.url,
            MLROUNDS_PREDICT_URL=self.predict_url,
            MLROUNDS_JOB_MEMORY_MB=str(MEMORY_MB),
            MLROUNDS_JOB_SILENCE_SECONDS="2",
        )
        self.programs: list[Program] = []

    def add(self, name: str, *command: object, **options: Any) -> Program:
        log = self.folder / f"{name}.log"
        self.programs.append(Program(log, *command, env=self.env, cwd=self.folder, **options))
        return self.programs[-1]

    def script(self, module: str, **options: Any) -> subprocess.Popen[str]:
        env = self.env | {"DJANGO_SETTINGS_MODULE": "config.settings.site"}
        return subprocess.Popen(
            [sys.executable, "-m", module], env=env, cwd=ROOT, text=True, **options
        )

    def start_database(self) -> None:
        pass

    def revive(self) -> None:
        for program in self.programs:
            program.revive()

    @property
    def everything(self) -> list[psutil.Process]:
        return [process for program in self.programs for process in program.family]

    def servers(self, mark: str) -> list[psutil.Process]:
        """The main process of each server that has `mark` among its arguments."""
        marked = []
        for process in self.everything:
            with suppress(psutil.NoSuchProcess):
                if mark in process.cmdline() and process.parent() not in marked:
                    marked.append(process)
        return marked

    def sql(self, query: str) -> list[Any]:
        raise NotImplementedError

    def close(self) -> None:
        kill(self.everything)


class OneCommand(SetUp):
    name = "SQLite"

    def __init__(self, folder: Path, disk: Disk, port: int | None) -> None:
        super().__init__(folder, disk, port)
        self.add("up", COMMAND, "up", "--no-demo", "--port", self.port)

    def sql(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(self.data / "site.sqlite3", timeout=30)) as database:
            return database.execute(query).fetchall()


class Services(SetUp):
    """What Docker Compose runs, with two workers."""

    name = "Postgres and Redis"

    def __init__(self, folder: Path, disk: Disk, port: int | None) -> None:
        super().__init__(folder, disk, port)
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        if not (found[-1] and shutil.which("redis-server")):
            raise Skipped("it needs Postgres's initdb and redis-server")
        self._initdb, self._cluster = Path(found[-1]), disk.path / "postgres"
        # Postgres refuses to run as root.
        self._as = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
        first = port + 2 if port else free_ports()
        self.env["DATABASE_URL"] = f"postgres://drill@127.0.0.1:{first}/postgres"
        self.env["REDIS_URL"] = f"redis://127.0.0.1:{first + 1}/0"
        self.postgres = self.add(
            "postgres",
            *(self._initdb.with_name("postgres"), "-D", self._cluster, "-h", "127.0.0.1"),
            *("-p", first, "-k", "", "--min_wal_size=8MB", "--max_wal_size=32MB"),
            **self._as,
        )
        self.redis = self.add(
            "redis", "redis-server", "--bind", "127.0.0.1", "--port", first + 1, "--save", ""
        )
        self.add("site", COMMAND, "serve", "site", "--port", self.port)
        self.add("predict", COMMAND, "serve", "predict", "--port", self.port + 1)
        for name in "worker-1", "worker-2":
            self.add(name, COMMAND, "serve", "worker", "--workers", 1)

    def start_database(self) -> None:
        self._cluster.mkdir()
        if self._as:
            self.folder.chmod(0o711)
            shutil.chown(self._cluster, **self._as)
        options = ["--username=drill", "--auth=trust", "--encoding=UTF8", "--wal-segsize=1"]
        subprocess.run(
            [self._initdb, "--no-locale", "--no-sync", *options, self._cluster],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self._as,
        )
        self.postgres.revive()
        wait_for(self._database_answers)

    def _database_answers(self) -> bool:
        with suppress(psycopg.OperationalError):
            return bool(self.sql("SELECT 1"))
        return False

    def sql(self, query: str) -> list[Any]:
        with psycopg.connect(self.env["DATABASE_URL"], autocommit=True) as database:
            return database.execute(query).fetchall()

    def close(self) -> None:
        # A clean stop, because a killed Postgres leaves its shared memory behind.
        kill([it for it in self.everything if it not in self.postgres.family])
        with suppress(psutil.Error):
            if self.postgres.process:
                self.postgres.process.terminate()
                self.postgres.process.wait(20)
        super().close()
