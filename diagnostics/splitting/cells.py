"""A table's columns as plain arrays."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.columns import Column
from diagnostics.split import SplitPlan
from diagnostics.table import Table
from diagnostics.target import Target

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def input_columns(table: Table, target: Target, plan: SplitPlan) -> list[Column]:
    left_out = {*target.columns, *plan.not_inputs}
    return [c for c in table.columns if c.type != "id" and c.name not in left_out]


def numbered(values: "pd.Series[Any] | NDArray[Any]") -> Ints:
    """Equal values get equal numbers, from 0 in order of appearance. A gap is one more value."""
    return pd.factorize(values, use_na_sentinel=False)[0].astype(np.int64, copy=False)


def crossed(first: Ints, second: Ints) -> Ints:
    """Numbers the pairs of values."""
    return numbered(first * (second.max(initial=0) + 1) + second)


def firsts(numbers: Ints) -> Ints:
    """Where each number first appears, for numbers given in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def quantities(cells: "pd.Series[Any]") -> Floats:
    """Numbers as they are and dates as days, with NaN for a gap."""
    if cells.dtype.kind == "M":
        days: Floats = (cells.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        return days
    return cells.to_numpy(np.float64)


def quantile_bins(values: Floats, bins: int) -> Ints:
    """About `bins` stretches with as many rows each, and one more for gaps."""
    gaps = np.isnan(values)
    known = np.sort(values[~gaps])
    edges = np.unique(known[np.arange(1, bins) * len(known) // bins]) if len(known) else known
    # A value that fills a whole stretch, such as 0 among payments, gets a bin to itself.
    heavy = edges[
        known.searchsorted(edges, "right") - known.searchsorted(edges) > len(known) / bins
    ]
    at = edges.searchsorted(values, "right") + heavy.searchsorted(values)
    return np.where(gaps, len(edges) + len(heavy) + 1, at)


def standardised(columns: Floats) -> Floats:
    """Mean 0 and deviation 1, with 0 for a gap and throughout a constant column."""
    known = np.isfinite(columns)
    centred = np.where(known, columns, 0)
    centred = np.where(known, centred - centred.sum(axis=0) / known.sum(axis=0).clip(1), 0)
    scaled: Floats = centred / centred.std(axis=0).clip(1e-12)
    return scaled
