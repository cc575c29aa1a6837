"""A whole report, from the file to the verdict, against skore's report with its checks.

Both read the file, train the same booster on as many rows, and are timed after their imports.
Ours also checks the data and fits its baselines. It is timed again with a learning curve.
"""

import os
import shutil
import statistics
import subprocess
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.curves import TABLES
from benchmarks.harness import Skipped, real_file, seconds, show
from diagnostics.diagnosis import diagnose
from diagnostics.predictor import warm_up
from diagnostics.reading import Reading

RIVAL = Path(__file__).parent / "rivals" / "skore_report.py"
REPEATS = 3


def main() -> None:
    if not shutil.which("uv"):
        raise Skipped("it needs uv on PATH")
    warm_up()
    lines = []
    for name, target in TABLES.items():
        path, readings = real_file(f"tables/{name}"), list[Reading]()
        ours = partial(diagnose, path, target, on_read=readings.append)
        train = ours().errors.train
        assert train and train.n
        held_out = 1 - train.n / len(readings[0].table.frame)
        with_curve = partial(ours, curve=True)
        rounds = [
            (their_seconds(path, target, held_out), seconds(ours), seconds(with_curve))
            for _ in range(REPEATS)
        ]
        theirs, plain, curved = map(statistics.median, zip(*rounds, strict=True))
        lines.append([name, theirs, plain, theirs / plain, curved, theirs / curved])
    heads = ["table", "skore, s", "ours, s", "times as fast", "with a curve, s", "times as fast"]
    show("A whole report (target: 5 times as fast)", heads, lines)


def their_seconds(path: Path, target: str, held_out: float) -> float:
    """It has its own environment, with our release of scikit-learn."""
    command = ["uv", "run", "--quiet", "--python", sys.executable, "--with"]
    command += [f"scikit-learn=={version('scikit-learn')}", "--script", str(RIVAL)]
    quiet = os.environ | {"DO_NOT_TRACK": "1", "MPLBACKEND": "Agg"}
    ran = subprocess.run(
        [*command, str(path), target, str(held_out)],
        env=quiet,
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode:
        sys.exit(ran.stderr)
    return float(ran.stdout.split()[-1])
