"""How long `mlrounds up` takes to start and stop, and what it holds while idle."""

import tempfile
import time

import psutil

from benchmarks.harness import seconds, show
from diagnostics.charts import drawing
from tests.crowd import sign_up
from tests.examples import as_csv, customers
from tests.stack import Stack

IDLE_SECONDS = 5
# By a word of the command line, the most particular first.
ROLES = {
    "drawing.py": "charts",
    "forkserver": "fork server",
    "resource_tracker": "worker",
    "config.celery": "worker",
    "config.predict_wsgi": "prediction server",
    "config.wsgi": "site",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(folder, "--no-demo")
        starts = []
        try:
            for start in "first", "later":
                stack.stop()
                answering = seconds(stack.start)
                starts.append((start, answering, answering + seconds(stack.wait_for_worker)))
            idle = _idle(stack.processes)
            _use(stack)
            used = _idle(stack.processes)
            time.sleep(drawing.IDLE_SECONDS)
            rested = _idle(stack.processes)
        finally:
            stopping = seconds(stack.stop)
    show("Starting", ["start", "servers answer (s)", "worker ready (s)"], starts)
    show("Idle", ["part", "MiB", "% of a core"], idle)
    show("Idle again, after a run and its chart", ["part", "MiB", "% of a core"], used)
    show("A minute later", ["part", "MiB", "% of a core"], rested)
    print(f"Memory is PSS where the system reports it, else USS. Stopping took {stopping:.2f} s.")


def _use(stack: Stack) -> None:
    file, caller = stack.folder / "customers.csv", sign_up(stack)
    file.write_bytes(as_csv(customers(5_000)))
    caller.read(f"/runs/{caller.diagnosed(file, 'left')['id']}/charts/ladder.svg")


def _idle(processes: list[psutil.Process]) -> list[tuple[str, int, float]]:
    time.sleep(2)
    for process in processes:
        process.cpu_percent()
    time.sleep(IDLE_SECONDS)
    sizes: dict[str, float] = {}
    loads: dict[str, float] = {}
    for process in filter(psutil.Process.is_running, processes):
        memory, load = process.memory_full_info(), process.cpu_percent()
        command = " ".join(process.cmdline())
        role = next((role for word, role in ROLES.items() if word in command), "mlrounds up")
        for part in role, "total":
            sizes[part] = sizes.get(part, 0) + getattr(memory, "pss", memory.uss) / 2**20
            loads[part] = loads.get(part, 0) + load
    return [(part, round(sizes[part]), loads[part]) for part in sorted(sizes, key=sizes.get)]
