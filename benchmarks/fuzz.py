"""Spoilt files, in child processes under a cap on memory and time. FUZZ_TIMES multiplies them."""

import os
import sys

from benchmarks.harness import show
from diagnostics.limits import MB
from tests.fuzzing.running import fuzz

# The target, how many cases, and whether Numba's loops are compiled.
ROUNDS = (
    ("tables", 1_000, False),
    ("outsized", 9, False),
    ("archives", 1_000, False),
    ("predictors", 1_200, False),
    ("predictors", 600, True),
)


def main() -> None:
    times, rows, faults = int(os.environ.get("FUZZ_TIMES", 1)), [], []
    for target, count, compiled in ROUNDS:
        tally = fuzz(target, range(count * times), compiled)
        counts = tally.outcomes["read"], tally.outcomes["refused"], len(tally.faults)
        name = target + ", compiled" * compiled
        rows.append((name, *counts, tally.cpu_seconds, tally.peak_bytes // MB))
        faults += tally.faults
    show("Spoilt files", ("Target", "Read", "Refused", "Faults", "CPU s", "Peak MB"), rows)
    if faults:
        sys.exit("\n".join(faults))
