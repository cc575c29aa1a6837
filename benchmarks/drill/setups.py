"""The two ways to run a site, from servers that the drill starts and so may kill."""

import os
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.drill.disk import Disk
from benchmarks.harness import Skipped
from tests.cluster import Cluster
from tests.servers import Program, Redis, kill
from tests.stack import free_ports, wait_for

MEMORY_MB = 600


class SetUp(Cluster):
    """Everything is stored on `disk`, temporary files included. The logs are beside it."""

    name: str

    def __init__(self, folder: Path, disk: Disk, **variables: str) -> None:
        self.disk = disk
        (disk.path / "tmp").mkdir()
        super().__init__(
            folder,
            apart=False,
            data_dir=disk.path / "data",
            TMPDIR=str(disk.path / "tmp"),
            MLROUNDS_JOB_MEMORY_MB=str(MEMORY_MB),
            MLROUNDS_JOB_SILENCE_SECONDS="2",
            **variables,
        )

    def revive(self) -> None:
        for program in self.programs.values():
            program.start()

    def mains(self, mark: str) -> list[psutil.Process]:
        """The main process of each server that has `mark` among its arguments."""
        marked, mains = self.started_with(mark), []
        for process in marked:
            with suppress(psutil.NoSuchProcess):
                if process.parent() not in marked:
                    mains.append(process)
        return mains

    def start(self) -> None:
        raise NotImplementedError

    def sql(self, query: str) -> list[Any]:
        raise NotImplementedError

    def close(self) -> None:
        kill(self.processes)


class OneCommand(SetUp):
    name = "SQLite"

    @classmethod
    def open(cls, folder: Path, disk: Disk) -> closing[SetUp]:
        return closing(cls(folder, disk))

    def start(self) -> None:
        self.launch("up", "up", "--no-demo", "--port", self.port)

    def sql(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(self.data_dir / "site.sqlite3", timeout=30)) as database:
            return database.execute(query).fetchall()


class Services(SetUp):
    """What Docker Compose runs, with two workers."""

    name = "Postgres and Redis"

    @classmethod
    @contextmanager
    def open(cls, folder: Path, disk: Disk) -> Iterator[SetUp]:
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        if not (found[-1] and shutil.which("redis-server")):
            raise Skipped("it needs Postgres's initdb and redis-server")
        with (
            closing(Postgres(folder, disk.path / "postgres", Path(found[-1]))) as postgres,
            closing(Redis(folder)) as redis,
        ):
            wait_for(postgres.answers)
            site = cls(folder, disk, DATABASE_URL=postgres.url, REDIS_URL=redis.url)
            site.programs |= {"postgres": postgres, "redis": redis}
            try:
                yield site
            finally:
                del site.programs["postgres"], site.programs["redis"]
                site.close()

    def start(self) -> None:
        self.serve("site")
        self.serve("predict")
        for name in "first", "second":
            self.serve("worker", name=name)

    def sql(self, query: str) -> list[Any]:
        return self.programs["postgres"].sql(query)


class Postgres(Program):
    def __init__(self, folder: Path, data: Path, initdb: Path) -> None:
        data.mkdir()
        # Postgres refuses to run as root.
        account = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
        if account:
            folder.chmod(0o711)
            shutil.chown(data, **account)
        options = ["--username=drill", "--auth=trust", "--encoding=UTF8", "--wal-segsize=1"]
        subprocess.run(
            [initdb, "--no-locale", "--no-sync", *options, data],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **account,
        )
        port = free_ports()
        self.url = f"postgres://drill@127.0.0.1:{port}/postgres"
        super().__init__(
            folder / "postgres.log",
            *(initdb.with_name("postgres"), "-D", data, "-h", "127.0.0.1"),
            *("-p", port, "-k", "", "--min_wal_size=8MB", "--max_wal_size=32MB"),
            cwd=folder,
            **account,
        )

    def answers(self) -> bool:
        with suppress(psycopg.OperationalError):
            return bool(self.sql("SELECT 1"))
        return False

    def sql(self, query: str) -> list[Any]:
        with psycopg.connect(self.url, autocommit=True) as database:
            return database.execute(query).fetchall()

    def close(self) -> None:
        # A clean stop, because a killed Postgres leaves its shared memory behind.
        with suppress(psutil.Error):
            self.process.terminate()
            self.process.wait(20)
        super().close()
