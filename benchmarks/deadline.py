"""Deadline night: a class uploads, trains, tallies and submits while apps call /predict.

DEADLINE_TEAMS and DEADLINE_MINUTES change its size. docs/scaling.md describes the load.
"""

import io
import json
import os
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import real_file, show
from benchmarks.night.browsing import Log, Stuck
from benchmarks.night.teams import Evening, Table
from tests.cluster import Cluster
from tests.crowd import Team, enrol, predict
from tests.servers import Redis, new_database

TEAMS = int(os.environ.get("DEADLINE_TEAMS", 50))
MINUTES = float(os.environ.get("DEADLINE_MINUTES", 10))
SEATS = 4
# The column to predict, and the lines of headings.
TABLES = {
    "titanic.csv": ("Survived", 1),
    "adult.data": ("column_15", 0),
    "housing.csv": ("median_house_value", 1),
    "winequality-white.csv": ("quality", 1),
    "bike-hour.csv": ("cnt", 1),
}
# Teams that work alone first, for the idle figures. Before them, others warm the processes.
IDLE_TEAMS, WARMING_TEAMS = min(TEAMS, 10), min(TEAMS, 2)
APPS, CALLS_A_SECOND = 5, 10
ALLOWED_RATIO = 3


def main() -> None:
    files = [real_file(f"tables/{name}") for name in TABLES]
    with _cluster() as cluster:
        teams = iter(enrol(cluster, WARMING_TEAMS + IDLE_TEAMS + TEAMS, SEATS))
        cluster.wait_until_ready()

        def evenings(count: int, log: Log) -> list[Evening]:
            return [_evening(next(teams), files[at % len(files)], log) for at in range(count)]

        idle, busy = Log(idle=True), Log()
        alone = evenings(IDLE_TEAMS, idle)
        for evening in [*evenings(WARMING_TEAMS, Log(idle=True)), *alone]:
            evening.play()
            assert not evening.problems, (evening.problems, cluster.output)
        apps = [_app(evening) for evening in alone[:APPS]]
        for app in apps * 40:
            idle.timed("/predict", app)
            time.sleep(1 / CALLS_A_SECOND / APPS)

        night, over = evenings(TEAMS, busy), threading.Event()
        # Teams arrive at random in the first half of the time.
        arrivals = np.random.default_rng(0).uniform(0, MINUTES * 60 / 2, TEAMS)
        psutil.cpu_percent()
        began, own_cpu = time.monotonic(), time.process_time()
        with ThreadPoolExecutor(TEAMS + APPS) as pool:
            calling = [pool.submit(_keep_calling, app, busy, over) for app in apps]
            try:
                list(pool.map(Evening.play, night, arrivals))
            finally:
                over.set()
        taken = time.monotonic() - began
        cpu = f"{psutil.cpu_percent():.0f}% of {psutil.cpu_count()} cores"
        cpu += f"; the students and apps took {(time.process_time() - own_cpu) / taken:.0%} of one"
        for app in calling:
            app.result()
        _report(night, idle, busy, taken, cpu)
        print(cluster.output[-5_000:], end="")


@contextmanager
def _cluster() -> Iterator[Cluster]:
    """The processes of docker-compose.yml, with its two jobs at once in two workers."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mlrounds-night-")))
        database = stack.enter_context(new_database())
        redis = stack.enter_context(closing(Redis(folder)))
        cluster = Cluster(folder, apart=False, DATABASE_URL=database, REDIS_URL=redis.url)
        stack.enter_context(closing(cluster))
        cluster.serve("site", 2)
        cluster.serve("predict", 2)
        for name in ("first", "second"):
            cluster.serve("worker", 1, name)
        yield cluster


def _evening(team: Team, file: Path, log: Log) -> Evening:
    """Each team has its own nine tenths of the rows, so that no chart is another's, cached."""
    target, heads = TABLES[file.name]
    lines, chance = file.read_bytes().strip().splitlines(), random.Random(team.project)
    rows = [line for line in lines[heads:] if chance.random() < 0.9]
    return Evening(team, Table(b"\n".join(lines[:heads] + rows), len(rows), target), log)


def _app(evening: Evening) -> partial:
    student = evening.team.students[0]
    made = student.api(f"runs/{evening.runs[-1]}/deployments/", {"anyway": True}).json
    rows = student.api(f"datasets/{evening.dataset}/rows.csv").text
    row = pd.read_csv(io.StringIO(rows), nrows=1).to_json(orient="records")
    app = partial(predict, made, json.loads(row))
    assert (reply := app()).status == 200, reply.text
    return app


def _keep_calling(app: partial, log: Log, over: threading.Event) -> None:
    due = time.monotonic()
    while not over.wait(due - time.monotonic()):
        due += random.expovariate(CALLS_A_SECOND)
        with suppress(Stuck):  # It is in the log.
            log.timed("/predict", app)


def _report(night: list[Evening], idle: Log, busy: Log, taken: float, cpu: str) -> None:
    rows = []
    for name, times in busy.seconds.items():
        quiet = idle.seconds[name]
        before, during = (1000 * float(np.percentile(it or [np.nan], 95)) for it in (quiet, times))
        verdict = "" if during <= ALLOWED_RATIO * before else "over"
        rows.append((name, len(quiet), before, len(times), during, during / before, verdict))
    heads = [
        "page",
        "idle visits",
        "idle p95",
        "visits",
        "p95",
        "ratio",
        f"at most {ALLOWED_RATIO}",
    ]
    show("Each page (ms)", heads, rows)
    lost = [thing for evening in night for thing in evening.lost()]
    show(
        f"{TEAMS * SEATS} students in {TEAMS} teams, on Postgres and Redis with two workers",
        ["what", "measured"],
        [
            ("teams that submitted", sum(evening.submitted for evening in night)),
            ("time taken", f"{taken:.0f} s, of {MINUTES * 60:.0f} allowed"),
            ("requests", f"{sum(map(len, busy.seconds.values())):,}"),
            *((status, busy.statuses[status]) for status in ("5xx", "4xx", "no answer")),
            ("marks saved", f"{sum(len(evening.marks) for evening in night):,}"),
            ("lost", ", ".join(lost) or "nothing"),
            ("pages over the ratio", f"{sum(bool(row[-1]) for row in rows)} of {len(rows)}"),
            ("machine busy", cpu),
            *(("a team was stopped by", it) for evening in night for it in evening.problems),
        ],
    )
