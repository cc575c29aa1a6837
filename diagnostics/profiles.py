"""What each column of a table looks like. Only the rows that the caller passes in are read."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from diagnostics.columns import Column, ColumnType
from diagnostics.reading.numbers import mean_of
from diagnostics.table import Table

BINS = 20
TOP_VALUES = 8


@dataclass(frozen=True)
class Bin:
    """From `low` up to `high`. The two are equal when the bin holds a single value."""

    low: float
    high: float
    rows: int


@dataclass(frozen=True)
class Count:
    value: str
    rows: int
    # Of the rows that have a value.
    share: float


@dataclass(frozen=True)
class Spread:
    low: float
    median: float
    high: float
    mean: float
    bins: tuple[Bin, ...]


@dataclass(frozen=True)
class Profile:
    name: str
    type: ColumnType
    rows: int
    missing: int
    distinct: int
    # Of a number itself, of a date in days since 1970, and of a text's length in words.
    spread: Spread | None = None
    # A date's earliest and latest day, in ISO 8601.
    period: tuple[str, str] | None = None
    # The commonest values of a category or boolean, and how many rows hold any other.
    top: tuple[Count, ...] = ()
    other_rows: int = 0
    # The first few values of a text or an id.
    examples: tuple[str, ...] = ()


def profile_table(table: Table) -> tuple[Profile, ...]:
    return tuple(profile_column(table, column) for column in table.columns)


def profile_column(table: Table, column: Column) -> Profile:
    rows, values = len(table.frame), table.frame[column.name]
    if column.type == "number":
        # Without pandas, whose cost for each call adds up in a wide table.
        numbers = values.to_numpy(np.float64)
        numbers = numbers[~np.isnan(numbers)]
        distinct = len(np.unique(numbers))
        spread = _spread(numbers) if distinct else None
        return Profile(column.name, column.type, rows, rows - len(numbers), distinct, spread)
    values = values.dropna()
    profile = Profile(column.name, column.type, rows, rows - len(values), values.nunique())
    if values.empty or column.type == "image":
        return profile
    if column.type == "date":
        days = (values - pd.Timestamp(0).as_unit("us")) / pd.Timedelta(days=1)
        period = (values.min().date().isoformat(), values.max().date().isoformat())
        return replace(profile, spread=_spread(days), period=period)
    if column.type in ("text", "id"):
        lengths = _spread(values.str.count(r"\S+")) if column.type == "text" else None
        return replace(profile, spread=lengths, examples=tuple(values.iloc[:3].str.slice(0, 200)))
    top = class_balance(table, column.name, most=TOP_VALUES)
    return replace(profile, top=top, other_rows=len(values) - sum(each.rows for each in top))


def class_balance(table: Table, name: str, *, most: int | None = None) -> tuple[Count, ...]:
    """The labels that these rows carry, commonest first."""
    counts = table.labels(name).value_counts(sort=False)
    total = int(counts.sum())
    ordered = counts[counts > 0].sort_values(ascending=False, kind="stable").iloc[:most]
    return tuple(Count(str(label), int(rows), int(rows) / total) for label, rows in ordered.items())


def _spread(values: ArrayLike) -> Spread:
    numbers = np.asarray(values, np.float64)
    ordered = np.sort(numbers)
    distinct, counts = np.unique(ordered, return_counts=True)
    low, high = float(distinct[0]), float(distinct[-1])
    if len(distinct) <= BINS:
        bins = map(Bin, distinct.tolist(), distinct.tolist(), counts.tolist())
    else:
        # Halved, here and for the median, so that the largest doubles do not overflow.
        edges = 2 * np.linspace(low / 2, high / 2, BINS + 1)
        if max(-low, high) < 2**53 and (distinct == np.floor(distinct)).all():
            # Bins of a fractional width would hold two whole numbers and three by turns.
            width = np.ceil((high - low + 1) / BINS)
            edges = low + width * np.arange(np.ceil((high - low + 1) / width) + 1)
        heights = np.diff(ordered.searchsorted(edges[1:-1]), prepend=0, append=len(ordered))
        bins = map(Bin, edges[:-1].tolist(), edges[1:].tolist(), heights.tolist())
    median = ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2
    return Spread(low, float(median), high, mean_of(numbers), tuple(bins))
