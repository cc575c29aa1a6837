"""What every benchmark shares. Each module in this package has a `main()` that prints a table."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table


class Skipped(Exception):
    """The benchmark needs something that this machine lacks."""


def real_file(name: str) -> Path:
    """A public data file, such as "tables/adult.data", from the folder named by BENCH_DATA."""
    path = Path(os.environ.get("BENCH_DATA", "bench-data"), name).resolve()
    if not path.is_file():
        raise Skipped(f"it needs {name} in the folder named by BENCH_DATA")
    return path


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """Median seconds of each, taking turns so that a busy moment falls on all alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def show(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*heads, title=title, title_justify="left")
    for row in rows:
        table.add_row(*(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(width=130, markup=False).print(table)
