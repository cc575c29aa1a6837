"""Forecasts from the start of real learning curves, against assuming that nothing will change."""

import numpy as np
import pandas as pd

from benchmarks.harness import real_file, show
from diagnostics.curves import TIMES
from diagnostics.forecasting import forecast

FEWEST_SEEN = 6


def main() -> None:
    points = pd.read_csv(real_file("learning-curves/lcdb-even.csv"))
    learning = points[~points["learner"].str.contains("dummy", case=False)]
    curves = [curve for _, curve in learning.groupby(["dataset", "learner"])]
    show(
        "Forecast misses, as a share of those of “no change”",
        ("times the data", "curves", "mean", "median", "held by the 80% band"),
        (_hindcast(curves, times) for times in TIMES),
    )


def _hindcast(curves: list[pd.DataFrame], times: int) -> tuple[int, int, float, float, str]:
    misses, idle_misses, held = [], [], []
    for curve in curves:
        size, error = curve["train_size"].iloc[-1], curve["valid_error"].iloc[-1]
        start = curve[curve["train_size"] * times <= size]
        if len(start) < FEWEST_SEEN:
            continue
        value, low, high = forecast(start["train_size"], start["valid_error"], size)
        misses.append(abs(error - value))
        idle_misses.append(abs(error - start["valid_error"].iloc[-1]))
        held.append(low <= error <= high)
    mean, median = (float(of(misses) / of(idle_misses)) for of in (np.mean, np.median))
    return times, len(held), mean, median, f"{np.mean(held):.0%}"
