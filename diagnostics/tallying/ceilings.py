"""Each category's share of the errors, and the error that would be left without it."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import betainc

from diagnostics.estimate import Estimate
from diagnostics.metrics.rows import Floats
from diagnostics.tallying.population import Ints, Population
from diagnostics.tallying.standing import Standing, effective_size, weighted_share


@dataclass(frozen=True)
class Ceiling:
    # How many examples were judged for this category, and how many of them are in it.
    judged: int
    count: float
    share: Estimate
    left: Estimate


@dataclass(frozen=True)
class Lead:
    """Whether fixing one category is shown to be worth more than fixing another."""

    clear: bool
    # About how many more examples would show it, if the counts went on as they are.
    more: int | None = None


class Counter:
    """`votes` have an entry for each error: 1 in the category, 0 not, NaN if nobody has judged.

    Reviewers who are evenly divided give a half.
    """

    def __init__(self, population: Population) -> None:
        self._population = population
        self._standings: dict[bytes, tuple[Standing, Floats]] = {}

    def ceiling(self, votes: Floats) -> Ceiling | None:
        seen = np.flatnonzero(~np.isnan(votes))
        if not len(seen):
            return None
        (standing, worth), votes = self._standing(seen), votes[seen]
        chances, at_stake = standing.spread(votes), weighted_share(votes, worth)
        # At the ends of the interval the category loses some of its errors, or gains others.
        lost = 1 - at_stake.low / at_stake.value if at_stake.value > 0 else 0
        won = (at_stake.high - at_stake.value) / (1 - at_stake.value) if at_stake.value < 1 else 0
        left, low, high = (
            self._population.error_after(fixed)
            for fixed in (chances, chances + (1 - chances) * won, chances * (1 - lost))
        )
        share = weighted_share(votes, standing.weights)
        return Ceiling(len(seen), float(votes.sum()), share, Estimate(left, low, high))

    def lead(self, leader: Floats, rival: Floats) -> Lead:
        """McNemar's exact test: only the examples in one category and not the other can tell."""
        seen = np.flatnonzero(~np.isnan(leader + rival))
        if not len(seen):
            return Lead(False)
        margins = (leader - rival)[seen] * self._standing(seen)[1]
        if margins.sum() <= 0:
            return Lead(False)
        telling = np.abs(margins[margins != 0])
        size = min(effective_size(telling), float(np.abs(leader - rival)[seen].sum()))
        edge = margins.sum() / telling.sum()
        ahead = size * (1 + edge) / 2
        if 2 * betainc(ahead, max(size - ahead, 0) + 1, 0.5) < 0.05:
            return Lead(True)
        needed = (NormalDist().inv_cdf(0.975) / edge) ** 2 + 2 / edge
        return Lead(False, 10 * max(1, math.ceil(len(seen) * (needed / size - 1) / 10)))

    def _standing(self, seen: Ints) -> tuple[Standing, Floats]:
        # Most categories were judged on the same examples, and weighing those is the slow step.
        if (key := seen.tobytes()) not in self._standings:
            standing = Standing.of(self._population, seen)
            self._standings[key] = standing, standing.worth()
        return self._standings[key]
