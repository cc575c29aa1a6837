"""Strikes both set-ups at random moments while students work, and then checks what survived.

FAULTS is how many, 100 by default; 14 is each kind once on each set-up. FAULTS_SEED fixes their
order, their pauses and their victims.
"""

import os
import random
import shutil
import signal
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException
from pathlib import Path

import psycopg

from benchmarks.drill import audit
from benchmarks.drill.blows import FULL_DISK, Blows
from benchmarks.drill.disk import Disk
from benchmarks.drill.setups import OneCommand, Services, SetUp
from benchmarks.drill.students import Student
from benchmarks.harness import show
from tests.crowd import call, enrol
from tests.stack import wait_for

TEAMS = 3
# Of the fourteen kinds, six apply to SQLite.
SQLITE_SHARE = 6 / 14


def main() -> None:
    count, seed = int(os.environ.get("FAULTS", 100)), int(os.environ.get("FAULTS_SEED", 0))
    # So that a stop unwinds as Ctrl-C does, and leaves no server running and nothing mounted.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    began, wrongs, on_sqlite = time.monotonic(), [], round(count * SQLITE_SHARE)
    for kind, share in (OneCommand, on_sqlite), (Services, count - on_sqlite):
        wrongs += on_own_servers(kind, share, random.Random(f"{seed} {kind.name}"))
    print(f"{count} faults with seed {seed} took {time.monotonic() - began:.0f} s.")
    if wrongs:
        sys.exit("\n".join(f"{times} × {wrong}" for wrong, times in Counter(wrongs).items()))
    print("Nothing acknowledged was lost, and every job ended exactly once.")


def on_own_servers(
    kind: type[OneCommand | Services], count: int, chance: random.Random
) -> list[str]:
    folder = Path(tempfile.mkdtemp(prefix="mlrounds-faults-"))
    print(f"The servers' logs are in {folder}, and stay there if anything goes wrong.")
    with ExitStack() as stack:
        disk = stack.enter_context(closing(Disk(folder / "disk")))
        site = stack.enter_context(kind.open(folder, disk))
        office = stack.enter_context(site.script("benchmarks.drill.office"))
        stack.callback(office.kill)
        wrongs = drill(site, office, count, chance)
    if not wrongs:
        shutil.rmtree(folder)
    return [f"{site.name}: {wrong}" for wrong in wrongs]


def drill(
    site: SetUp, office: subprocess.Popen[str], count: int, chance: random.Random
) -> list[str]:
    assert office.stdout.readline() == "ready\n"
    students = [Student(number, team) for number, team in enumerate(enrol(site, TEAMS, seats=1))]
    site.start()
    over, recoveries = threading.Event(), defaultdict(list)
    wait_for(lambda: healthy(site.port), every=0.2)
    with ThreadPoolExecutor() as pool:
        list(pool.map(Student.begin, students))
    blows = Blows(site, students, office, chance)
    threads = [threading.Thread(target=it.work, args=[over], daemon=True) for it in students]
    for thread in threads:
        thread.start()
    for name in schedule(site, list(blows.by_name), count, chance):
        time.sleep(chance.uniform(0, 0.8))
        print(f"{time.strftime('%X')} {site.name}: {name}", flush=True)
        blows.by_name[name]()
        recoveries[name].append(recover(site))
    over.set()
    for thread in threads:
        thread.join()
    wait_for(lambda: not jobs(site, "status IN ('queued', 'running')"), every=0.2)
    report(site, students, recoveries)
    return list(audit.wrongs(site, students, blows.hoarder))


def schedule(site: SetUp, names: list[str], count: int, chance: random.Random) -> list[str]:
    """Every kind in a random order, and then again."""
    if not site.disk.can_fill:
        print(f"“{FULL_DISK}” is skipped, because mounting a small tmpfs is not permitted here.")
        names.remove(FULL_DISK)
    return [name for _ in range(count) for name in chance.sample(names, len(names))][:count]


def recover(site: SetUp) -> float:
    """Seconds until both servers answer and one more job is done."""
    began, counts = time.monotonic(), []

    def working() -> bool:
        site.revive()
        with suppress(psycopg.OperationalError, sqlite3.OperationalError):
            counts.append(jobs(site, "status = 'done'"))
            return counts[-1] > counts[0] and healthy(site.port) and healthy(site.port + 1)
        return False

    wait_for(working, seconds=180, every=0.1)
    return time.monotonic() - began


def healthy(port: int) -> bool:
    with suppress(OSError, HTTPException):
        return call(port, "/healthz").status == 200
    return False


def jobs(site: SetUp, where: str) -> int:
    return site.sql(f"SELECT count(*) FROM jobs_job WHERE {where}")[0][0]


def report(site: SetUp, students: list[Student], recoveries: dict[str, list[float]]) -> None:
    show(
        f"Faults on {site.name}",
        ["fault", "times", "until the next job is done, median s", "longest, s"],
        [
            (name, len(it), statistics.median(it), max(it))
            for name, it in sorted(recoveries.items())
        ],
    )
    ledgers = [student.ledger for student in students]
    turned_away = sum((it.turned_away for it in ledgers), Counter())
    rows = [
        ("uploads acknowledged", sum(len(it.uploads) for it in ledgers)),
        ("marks acknowledged", sum(saves for it in ledgers for _, saves in it.marks.values())),
        ("submissions acknowledged", sum(len(it.submissions) for it in ledgers)),
        ("predictions compared", sum(it.predictions for it in ledgers)),
        ("jobs done", jobs(site, "status = 'done'")),
        ("  of which started more than once", jobs(site, "status = 'done' AND attempt > 1")),
        *(
            (f"jobs failed: {it}", jobs(site, f"error LIKE '%{it}%'"))
            for it in audit.CLEAR_FAILURES
        ),
        *((f"requests turned away: {why}", times) for why, times in sorted(turned_away.items())),
    ]
    show("Meanwhile", ["what", "count"], rows)
