"""The CPU time of each `mlrounds` command, with its start-up."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tour.sizes import Size
from tests.examples import as_csv, customers
from tests.stack import COMMAND, Stack, clean_environment

WIDE_ROWS = 200
LINES = [
    "--help",
    "help",
    "check",
    "migrate",
    "adduser new@example.org",
    "exportuser ada@example.org",
    "eraseuser ben@example.org --yes",
    "backup site.backup",
    "inspect rows.csv",
    "inspect wide.csv",
    "diagnose rows.csv --target left",
]


def time_commands(folder: Path, size: Size) -> dict[str, float]:
    """The furnished site is in `folder`/data. The wide table has a column for every 20 rows."""
    (folder / "rows.csv").write_bytes(as_csv(customers(size.rows)))
    cells = np.random.default_rng(0).normal(size=(WIDE_ROWS, size.rows // 20)).round(3)
    (folder / "wide.csv").write_bytes(as_csv(pd.DataFrame(cells).add_prefix("x")))
    spent = {line: _run(line, folder, "data") for line in LINES}
    spent["restore site.backup"] = _run("restore site.backup", folder, "restored")
    stack = Stack(folder, "--no-demo")
    try:
        stack.start()
        stack.wait_for_worker()
        times = [process.cpu_times() for process in stack.processes]
        spent["up, until its three servers are ready"] = sum(sum(it[:4]) for it in times)
        spent["workerhealth"] = _run("workerhealth", folder, "data")
    finally:
        stack.stop()
    return spent


def _run(line: str, folder: Path, data: str) -> float:
    process = subprocess.Popen(
        [COMMAND, *line.split()],
        cwd=folder,
        env=clean_environment(folder / data),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    # The usage of this child alone: another thread is running commands too.
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"mlrounds {line} failed"
    return usage.ru_utime + usage.ru_stime
