"""Reading and typing a CSV, against pandas.read_csv: time, peak memory and growth."""

import multiprocessing
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import show, side_by_side
from diagnostics.reading import read_file

ROWS = 1_000_000
Rng = np.random.Generator


def mixed(rng: Rng, rows: int) -> pd.DataFrame:
    days = pd.date_range("2020-01-01", periods=1_500).strftime("%Y-%m-%d")
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "day": rng.choice(days, rows),
            "age": rng.integers(18, 90, rows),
            "income": rng.lognormal(10, 1, rows).round(2),
            "score": np.where(rng.random(rows) < 0.05, np.nan, rng.normal(size=rows).round(4)),
            "job": rng.choice(["nurse", "driver", "teacher", "cook, head", "clerk"], rows),
            "town": rng.choice([f"town-{number}" for number in range(500)], rows),
            "label": rng.choice(["yes", "no"], rows),
        }
    )


def measurements(rng: Rng, rows: int) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(rows, 10)).round(6)).add_prefix("x")


def small_counts(rng: Rng, rows: int) -> pd.DataFrame:
    """The hardest for memory: a cell of two bytes becomes a number of eight."""
    return pd.DataFrame(rng.integers(0, 16, (rows, 16))).add_prefix("x")


def main() -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for make in mixed, measurements, small_counts:
            results.append((make.__name__.replace("_", " "), *_measure(make, Path(folder))))
    heads = ["MB", "pandas (s)", "ours (s)", "ratio (≤ 3)", "peak / file (< 5)", "10× rows (≤ 12)"]
    show(f"Reading {ROWS:,} rows", ["table", *heads], results)


def _measure(make: Callable[[Rng, int], pd.DataFrame], folder: Path) -> tuple[float, ...]:
    large, small = folder / "large.csv", folder / "small.csv"
    frame = make(np.random.default_rng(0), ROWS)
    frame.to_csv(large, index=False)
    frame.head(ROWS // 10).to_csv(small, index=False)
    assert read_file(large).table.frame.shape == frame.shape
    theirs, ours, tenth = side_by_side(
        partial(pd.read_csv, large), partial(read_file, large), partial(read_file, small)
    )
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        peak = fresh.submit(_peak_above_idle, large).result()
    size = large.stat().st_size
    return size / 1e6, theirs, ours, ours / theirs, peak / size, ours / tenth


def _peak_above_idle(path: Path) -> int:
    process = psutil.Process()
    idle = peak = process.memory_info().rss
    reader = threading.Thread(target=read_file, args=[path])
    reader.start()
    while reader.is_alive():
        peak = max(peak, process.memory_info().rss)
        reader.join(0.002)
    return int(peak - idle)
