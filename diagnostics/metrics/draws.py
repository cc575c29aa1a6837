"""What a quantity might be, given the rows it was measured on. Draws subtract like numbers."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from diagnostics.estimate import Estimate
from diagnostics.metrics.rows import Floats

DRAWS = 2_000


@dataclass(frozen=True)
class Draws:
    """Plausible values, once had one more row gone the best way and once the worst.

    Resampling alone is too sure when rows are few: five hits in five can only ever resample to
    100%. Pooling the two sets gives, for a proportion, the mid-p exact interval.
    """

    value: float
    hopeful: Floats
    fearful: Floats

    @classmethod
    def exactly(cls, value: float) -> "Draws":
        return cls(value, np.full(DRAWS, float(value)), np.full(DRAWS, float(value)))

    @classmethod
    def of_rate(cls, rate: float, n: int, seed: int) -> "Draws":
        """From a figure and a count alone. Separate sets of rows need separate seeds."""
        shapes = [[rate * n], [(1 - rate) * n], [1.0]]
        wrong, right, extra = np.random.default_rng(seed).gamma(shapes, size=(3, DRAWS))
        total = wrong + right + extra
        return cls(rate, wrong / total, (wrong + extra) / total)

    @classmethod
    def around(cls, estimate: Estimate, seed: int) -> "Draws":
        """From a stored interval, keeping its lean to one side."""
        reach = np.random.default_rng(seed).standard_normal(DRAWS) / NormalDist().inv_cdf(0.975)
        below, above = estimate.value - estimate.low, estimate.high - estimate.value
        draws = estimate.value + reach * np.where(reach < 0, below, above)
        return cls(estimate.value, draws, draws)

    def __sub__(self, other: "Draws") -> "Draws":
        return Draws(
            self.value - other.value, self.hopeful - other.fearful, self.fearful - other.hopeful
        )

    def at_least(self, other: "Draws") -> "Draws":
        return Draws(
            max(self.value, other.value),
            np.maximum(self.hopeful, other.hopeful),
            np.maximum(self.fearful, other.fearful),
        )

    def estimate(self, risk: float = 0.05) -> Estimate:
        """`risk` is the chance that the interval misses."""
        low, high = np.quantile([self.hopeful, self.fearful], [risk / 2, 1 - risk / 2])
        return Estimate(self.value, min(float(low), self.value), max(float(high), self.value))

    @property
    def p_value(self) -> float:
        """Two-sided, against zero, and never finer than the draws can show."""
        pooled = np.concatenate([self.hopeful, self.fearful])
        tail = min(np.mean(pooled <= 0), np.mean(pooled >= 0))
        return min(1.0, max(2 * float(tail), 1 / DRAWS))


def wilson(count: int, n: int) -> Estimate:
    """The 95% interval of a proportion of independent rows."""
    share, z2 = count / n, NormalDist().inv_cdf(0.975) ** 2
    centre = (count + z2 / 2) / (n + z2)
    margin = math.sqrt(z2 * (count * (1 - share) + z2 / 4)) / (n + z2)
    return Estimate(share, centre - margin if count else 0.0, centre + margin if count < n else 1.0)
