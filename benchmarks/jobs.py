"""What the queue adds to a job: from queueing one that does nothing to seeing it done."""

import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.harness import seconds, show
from tests.projects.jobs.rig import Rig

JOBS = 30


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Rig(Path(folder))) as rig:
        rig.start_worker()
        rig.ended(rig.queue("succeed"))
        alone = [seconds(lambda: rig.ended(rig.queue("succeed"))) for _ in range(JOBS)]
        in_a_row = seconds(lambda: rig.ended(rig.ask("queue", "succeed", JOBS)[-1])) / JOBS
    show(
        "An empty job on SQLite",
        ["the worker is", "ms a job"],
        [("idle (median)", 1000 * statistics.median(alone)), ("busy (mean)", 1000 * in_a_row)],
    )
