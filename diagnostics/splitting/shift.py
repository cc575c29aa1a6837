"""Whether two sets of rows come from different distributions, judged from their inputs alone."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from diagnostics.columns import Column
from diagnostics.images import pixels
from diagnostics.splitting.cells import (
    Floats,
    Ints,
    firsts,
    numbered,
    quantile_bins,
    quantities,
    standardised,
)
from diagnostics.splitting.lookalikes import thumbnails
from diagnostics.table import Table

SAMPLE = 5_000
SLOW_SAMPLE = 1_000
FEWEST = 10
# The chance of any false alarm in one comparison, however many columns there are.
ALPHA = 0.002
SMALLEST_DISTANCE = 0.05


@dataclass(frozen=True)
class Shift:
    column: str
    # The share of one side's rows that would have to change for the two to match.
    distance: float


@dataclass(frozen=True)
class Comparison:
    rows: int
    # Largest first.
    shifts: tuple[Shift, ...]


def compare(
    table: Table, inputs: Sequence[Column], units: Ints, one: Ints, other: Ints
) -> Comparison:
    """`one` and `other` are positions of rows."""
    slow = len(inputs) > 500 or any(column.type in ("text", "image") for column in inputs)
    one, other = (_sample(rows, units, SLOW_SAMPLE if slow else SAMPLE) for rows in (one, other))
    rows = np.concatenate([one, other])
    if min(len(one), len(other)) < FEWEST:
        return Comparison(len(rows), ())
    side = (np.arange(len(rows)) >= len(one)).astype(np.int64)
    sampled = table.frame.iloc[rows]
    tests = [
        (column.name, *_test(bins, side))
        for column in inputs
        for bins in _views(sampled[column.name], column, side)
    ]
    distances: dict[str, float] = {}
    for name, p, distance in sorted(tests, key=lambda test: -test[2]):
        if p < ALPHA / 2 / len(tests) and distance >= SMALLEST_DISTANCE:
            distances.setdefault(name, distance)
    if not distances:
        numbers = [column.name for column in inputs if column.type == "number"]
        if moved := _moved_together(sampled[numbers], side):
            # In ascending order, so that each column ends with its largest distance.
            largest = {name: distance for name, _, distance in sorted(tests, key=lambda t: t[2])}
            distances = {name: largest[name] for name in sorted(moved, key=lambda n: -largest[n])}
    return Comparison(len(rows), tuple(Shift(*shift) for shift in distances.items()))


def _sample(rows: Ints, units: Ints, size: int) -> Ints:
    """One row from a unit, because its rows are not independent evidence."""
    rows = np.random.default_rng(0).permutation(rows)
    return rows[firsts(numbered(units[rows]))[:size]]


def _views(cells: "pd.Series[Any]", column: Column, side: Ints) -> Iterator[Ints]:
    """Ways of sorting a column's cells into a few bins."""
    if column.type in ("number", "date"):
        # Coarse bins notice a small move, and fine ones a change of shape.
        values = quantities(cells)
        yield from (quantile_bins(values, bins) for bins in (3, 10))
    elif column.type == "text":
        texts = cells.fillna("").tolist()
        yield quantile_bins(np.array([len(text) for text in texts], float), 5)
        yield _vocabulary(texts, side)
    elif column.type == "image":
        small = thumbnails(cells)
        colour = small.mean(axis=(1, 2))
        tints = colour - colour.mean(axis=1, keepdims=True)
        detail = np.abs(np.diff(small, axis=1)).mean(axis=(1, 2, 3))
        for trait in (colour.mean(axis=1), *tints.T, small.std(axis=(1, 2, 3)), detail):
            yield quantile_bins(trait.astype(np.float64).round(2), 5)
        yield quantile_bins(np.array([_sharpness(cell) for cell in cells]).round(2), 5)
    else:
        yield numbered(cells)


def _sharpness(image: object) -> float:
    """How abruptly brightness changes. A thumbnail is too small to show that a photo is blurred."""
    if not isinstance(image, bytes):
        return 0.0
    return float(np.abs(np.diff(pixels(image, 96)[:, :, 1].astype(np.int16), 2)).mean())


def _moved_together(numbers: pd.DataFrame, side: Ints) -> list[str]:
    """Small moves in many columns add up. Every other row shows the way, and the rest test it."""
    if numbers.shape[1] < 2:
        return []
    scaled = standardised(numbers.to_numpy(np.float64)).clip(-3, 3)
    lean = (side - side.mean()) / side.std()
    scores = np.full(len(side), np.nan)
    scores[1::2] = scaled[1::2] @ (lean[::2] @ scaled[::2])
    p, distance = _test(np.where(np.isnan(scores), -1, quantile_bins(scores, 3)), side)
    if p >= ALPHA / 2 or distance < SMALLEST_DISTANCE:
        return []
    moves = np.abs(lean @ scaled)
    return list(numbers.columns[moves >= moves.max() / 2])


def _vocabulary(texts: list[str], side: Ints) -> Ints:
    """Learn from every other text which words lean to which side, and bin the rest by that."""
    bags = [set(re.findall(r"\w+", text[:2_000].casefold())) for text in texts]
    seen: list[Counter[str]] = [Counter(), Counter()]
    for bag, at in zip(bags[::2], side[::2], strict=True):
        seen[at].update(bag)
    share = side.mean()
    lean = {
        word: (seen[1][word] + share) / (count + 1) - share
        for word, count in (seen[0] + seen[1]).items()
    }
    scores: Floats = np.full(len(texts), np.nan)
    scores[1::2] = [sum(lean.get(word, 0) for word in sorted(bag)) for bag in bags[1::2]]
    return np.where(np.isnan(scores), -1, quantile_bins(scores, 4))


def _test(bins: Ints, side: Ints) -> tuple[float, float]:
    """Pearson's chi-squared p-value and the total variation distance. Bin -1 is left out."""
    bins, side = bins[bins >= 0], side[bins >= 0]
    counts = np.bincount(2 * bins + side, minlength=2 * bins.max() + 2).reshape(-1, 2)
    sides = counts.sum(axis=0)
    # The test is unreliable in thin bins, so they are pooled, and dropped if still thin.
    thin = counts.sum(axis=1) * sides.min() / sides.sum() < 3
    counts = np.vstack([counts[~thin], counts[thin].sum(axis=0)])
    expected = np.outer(counts.sum(axis=1), sides / sides.sum())
    used = expected.min(axis=1) >= 3
    if used.sum() < 2:
        return 1.0, 0.0
    statistic = ((counts - expected)[used] ** 2 / expected[used]).sum()
    distance = np.abs(np.diff(counts / sides, axis=1)).sum() / 2
    return float(chdtrc(used.sum() - 1, statistic)), float(distance)
