"""The faults. Each returns once its cause is over, and signals only the drill's own processes."""

import io
import random
import signal
import subprocess
import time
import uuid
from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.drill.setups import MEMORY_MB, Services, SetUp
from benchmarks.drill.students import Client, Student, Wrong
from tests.servers import descendants, kill
from tests.stack import wait_for

FULL_DISK = "fill the disk"


class Blows:
    def __init__(
        self,
        site: SetUp,
        students: list[Student],
        office: subprocess.Popen[str],
        chance: random.Random,
    ) -> None:
        self.site, self.students, self.office, self.chance = site, students, office, chance
        self.hoarder = Client(students[0].team)
        self._hoard = self.hoarder.ask("projects/", {"name": "Too large"})["id"]

    @property
    def by_name(self) -> dict[str, Callable[[], None]]:
        blows = {
            "kill a worker": lambda: self._kill("--app=config.celery"),
            "kill the site": lambda: self._kill("config.wsgi"),
            "kill everything": lambda: kill(self.site.processes),
            "deliver a message twice": self._deliver_twice,
            "exceed the memory limit": self._exceed_memory,
            FULL_DISK: self._fill_disk,
        }
        if isinstance(self.site, Services):
            blows["restart Redis empty"] = self._stop_redis
            blows["restart Postgres"] = self._stop_postgres
        return blows

    def _kill(self, mark: str) -> None:
        """The main process, those that it started, or both: the system's killer may pick any."""
        which, reach = self.chance.random(), self.chance.randrange(3)
        servers = wait_for(lambda: self.site.mains(mark))
        main = servers[int(which * len(servers))]
        others = descendants(main)
        kill([[main], others or [main], [main, *others]][reach])

    def _deliver_twice(self) -> None:
        """A message in the broker, and each student's next upload, mark or submission."""
        assert self.office.stdin and self.office.stdout
        for student in self.students:
            student.stutters.set()
        print(file=self.office.stdin, flush=True)
        assert self.office.stdout.readline() == "sent\n"

    def _exceed_memory(self) -> None:
        dataset = self.hoarder.upload(self._hoard, "a.parquet", _hoard(), uuid.uuid4().hex)
        end = self.hoarder.ended(f"datasets/{dataset}/")
        if f"memory limit of {MEMORY_MB} MB" not in end["error"]:
            raise Wrong(f"A table too large for memory ended as {end['status']}: {end['error']}")

    def _fill_disk(self) -> None:
        seconds, leaving = self.chance.uniform(1, 2.5), self.chance.randrange(60_000)
        self.site.disk.stay_full(seconds, leaving=leaving)

    def _stop_redis(self) -> None:
        self.site.programs["redis"].close()
        time.sleep(self.chance.uniform(0, 1))

    def _stop_postgres(self) -> None:
        """Its fast stop, or the immediate one, after which it recovers as from a crash."""
        postgres = self.site.servers["postgres"]
        postgres.send_signal(self.chance.choice([signal.SIGINT, signal.SIGQUIT]))
        postgres.wait(60)
        time.sleep(self.chance.uniform(0, 1))


@cache
def _hoard() -> bytes:
    """A small file that is within the limits on data, and unpacks to 450 MB."""
    column, file = pa.array(np.full(2_000_000, 0.5)), io.BytesIO()
    pq.write_table(pa.table({f"x{n}": column for n in range(28)}), file)
    return file.getvalue()
