"""Runs numbered cases in a child process, under a cap on memory and time.

`python -m tests.fuzzing.running TARGET FIRST STOP` runs some without the caps, to see a fault.
"""

import json
import os
import re
import subprocess
import sys
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from queue import Empty, SimpleQueue
from random import Random
from threading import Thread

import psutil

from diagnostics.errors import Refused
from diagnostics.limits import MB

TARGETS = dict.fromkeys(("tables", "outsized", "archives"), "readers") | {
    "predictors": "predictors"
}
MEMORY_BYTES = 1_500 * MB
# For one case, imports included. The second catches a wait that uses no processor.
CPU_SECONDS, SILENT_SECONDS = 30, 600
_LOOK_SECONDS = 0.02


@dataclass
class Tally:
    outcomes: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    cpu_seconds: float = 0.0
    peak_bytes: int = 0


def fuzz(target, cases, compiled=False):
    """Uncompiled, Numba's loops run as Python, which checks every index."""
    tally, number = Tally(), cases.start
    variables = {"NUMBA_DISABLE_JIT": str(int(not compiled)), "OMP_NUM_THREADS": "1"}
    while number < cases.stop:
        command = [sys.executable, "-m", __name__, target, str(number), str(cases.stop)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables) as child:
            try:
                for outcome in _watch(child, cases.stop - number, tally):
                    if outcome in ("read", "refused"):
                        tally.outcomes[outcome] += 1
                    else:
                        tally.faults.append(f"{target} {number}: {outcome}")
                    number += 1
            finally:
                child.kill()
    return tally


def _watch(child, count, tally):
    """Each case's outcome, up to the first that ends the child."""
    lines, process = SimpleQueue(), psutil.Process(child.pid)
    Thread(target=lambda: [*map(lines.put, child.stdout), lines.put(b"")], daemon=True).start()
    earlier, used, used_before, looks = tally.cpu_seconds, 0.0, 0.0, 0
    while count:
        with suppress(psutil.NoSuchProcess):
            used, resident = sum(process.cpu_times()[:4]), process.memory_info().rss
            tally.cpu_seconds, tally.peak_bytes = earlier + used, max(tally.peak_bytes, resident)
            if resident > MEMORY_BYTES:
                yield "passes the cap on memory"
                return
        if used - used_before > CPU_SECONDS or looks * _LOOK_SECONDS > SILENT_SECONDS:
            yield "hangs"
            return
        try:
            line = lines.get(timeout=_LOOK_SECONDS)
        except Empty:
            looks += 1
            continue
        if not line:
            yield f"crashes with status {child.wait()}"
            return
        yield json.loads(line)
        count, used_before, looks = count - 1, used, 0


def _outcome(case, random):
    try:
        case(random)
    except Refused as refusal:
        return "refused" if refusal.message.encode(errors="ignore") else "is refused in silence"
    except BaseException as error:  # noqa: BLE001  (a panic in Rust is no Exception)
        frames = traceback.extract_tb(error.__traceback__)
        last = [it for it in frames if re.search("/(diagnostics|fuzzing)/", it.filename)][-1]
        return f"{case.__name__} raises {error!r:.150} at {last.filename}:{last.lineno}"
    return "read"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    target, first, stop = sys.argv[1:]
    kinds = getattr(import_module(f"tests.fuzzing.{TARGETS[target]}"), target.upper())
    for number in range(int(first), int(stop)):
        (random := Random(number)).number = number
        print(json.dumps(_outcome(kinds[number % len(kinds)], random)), flush=True)
