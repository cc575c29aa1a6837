"""Every page, route and command, on a site of usual size and on one ten times as large.

ROUTES="dataset rows.csv" keeps the requests whose names hold one of those words.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.harness import show
from benchmarks.tour.commands import time_commands
from benchmarks.tour.sizes import SIZES, Size
from tests.stack import clean_environment

WORDS = os.environ.get("ROUTES", "").split()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        requests, commands = zip(*pool.map(partial(_measure, Path(folder)), SIZES), strict=True)
    show("Sizes", ["", *SIZES], zip(Size._fields, *SIZES.values(), strict=True))
    report(*requests)
    usual, large = commands
    rows = [(name, usual[name], large[name], large[name] / usual[name]) for name in usual]
    if rows:
        heads = ["mlrounds", *SIZES, "growth"]
        show("Commands (seconds of CPU)", heads, sorted(rows, key=lambda row: -row[2]))


def _measure(top: Path, size: str) -> tuple[dict, dict]:
    def tour(*arguments: str) -> bytes:
        command = [sys.executable, "-m", "benchmarks.tour", *arguments]
        return subprocess.check_output(command, env=clean_environment(top / size / "data"))

    tour("furnish", size)
    requests = json.loads(tour("visit", *WORDS))
    return requests, {} if WORDS else time_commands(top / size, SIZES[size])


def report(usual: dict, large: dict) -> None:
    writes = [name for name in large if not name.startswith("GET")]
    unstored = {name for name in writes if not large[name]["wrote"]}
    rows = [
        (
            name,
            f"{now['status']}{'*' * (name in unstored)}",
            round(usual[name]["ms"]),
            round(now["ms"]),
            now["ms"] / usual[name]["ms"],
            round(now["first"]),
            f"{usual[name]['queries']}, {now['queries']}",
        )
        for name, now in sorted(large.items(), key=lambda pair: -pair[1]["ms"])
    ]
    show(
        "Requests (ms of CPU). A first visit finds the cache empty. * stored nothing.",
        ["request", "status", *SIZES, "growth", "tenfold, first", "queries"],
        rows,
    )
    medians = (statistics.median(it["ms"] for it in each.values()) for each in (usual, large))
    print(
        f"{len(rows)} requests. The medians are {' and '.join(f'{it:.0f}' for it in medians)} ms."
    )
    print(f"{len(unstored)} of {len(writes)} writes were refused or had nothing to store.")
    more = [name for name in large if large[name]["queries"] > usual[name]["queries"]]
    print(f"More queries at tenfold size: {', '.join(more) or 'none'}.")
    if failed := [
        name for name in large if max(usual[name]["status"], large[name]["status"]) > 400
    ]:
        sys.exit(f"These did not answer: {', '.join(failed)}.")
