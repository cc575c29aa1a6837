"""Rows ready to be scored, and the sums that every metric is a function of."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Rows are dealt into this many lumps, and lumps are what is resampled. The cost of an interval
# then does not grow with the rows, and any two scores of the same rows are paired for free.
LUMPS = 512


class Undefined(Exception):
    """A metric has no value on these rows. The message completes "because ..."."""


def deal_lumps(units: NDArray[np.int64]) -> NDArray[np.intp]:
    """A lump for each row, at random but repeatably. Rows of one unit stay together."""
    distinct, position = np.unique(units, return_inverse=True)
    return (np.random.default_rng(0).permutation(len(distinct)) % LUMPS)[position]


@dataclass(frozen=True)
class Rows:
    """`actual` and `predicted` are quantities, or positions in `classes`.

    With several labels, `classes` name them, and these and `probabilities` have a column for each.
    """

    classes: tuple[str, ...]
    actual: Floats
    # None stands for guessing a class evenly at random, scored at its expected value.
    predicted: Floats | None
    probabilities: Floats | None
    weights: Floats
    groups: NDArray[np.intp]
    units: NDArray[np.int64]
    lumps: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def unit_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.units)))

    @property
    def has_several_labels(self) -> bool:
        return self.actual.ndim == 2

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.actual)

    @property
    def wrong(self) -> NDArray[np.bool_]:
        """With several labels, a row is wrong when any that is known is."""
        differs = (self.actual != self.predicted) & self.known
        return np.asarray(differs.any(axis=1) if self.has_several_labels else differs)

    def only(self, at: int) -> "Rows":
        """One of several labels as two classes, on the rows that have it."""
        yes = None if self.probabilities is None else self.probabilities[:, at]
        return replace(
            self,
            classes=("no", "yes"),
            actual=self.actual[:, at],
            predicted=None if self.predicted is None else self.predicted[:, at],
            probabilities=None if yes is None else np.column_stack([1 - yes, yes]),
        ).where(~np.isnan(self.actual[:, at]))

    def where(self, keep: NDArray[np.bool_]) -> "Rows":
        return replace(
            self,
            actual=self.actual[keep],
            predicted=None if self.predicted is None else self.predicted[keep],
            probabilities=None if self.probabilities is None else self.probabilities[keep],
            weights=self.weights[keep],
            groups=self.groups[keep],
            units=self.units[keep],
            lumps=self.lumps[keep],
        )

    def by_lump(self, *values: Floats | NDArray[np.bool_] | float) -> Floats:
        """A column of weighted sums for each of `values`."""
        sums = [np.bincount(self.lumps, self.weights * value, LUMPS) for value in values]
        return np.column_stack(sums).astype(np.float64)

    def known_probabilities(self) -> Floats:
        if self.probabilities is None:
            raise Undefined("this model gives no probabilities")
        return self.probabilities


@dataclass(frozen=True)
class Sums:
    """A metric on some rows, reduced to a function of totals."""

    by_lump: Floats
    # Takes totals along the last axis.
    error: Callable[[Floats], Floats]
    # What one more row would add to the totals, had the model got it right, or wrong.
    right: Floats
    wrong: Floats
    # Whether each row is simply right or wrong, so that a single row can be a visible step.
    stepwise: bool = True
    ceiling: float = 1.0

    @property
    def value(self) -> float:
        return float(np.clip(self.error(self.by_lump.sum(axis=0)), 0, self.ceiling))


def shares_of_a_row(sizes: Floats) -> Floats:
    """How one imagined row is spread over averaged classes: most goes to the least certain."""
    return np.asarray((1 / sizes) / np.linalg.norm(1 / sizes))
