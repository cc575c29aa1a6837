"""How the examples that were looked at stand in for the errors that were not."""

from dataclasses import dataclass

import numpy as np

from diagnostics.estimate import Estimate
from diagnostics.metrics.draws import wilson
from diagnostics.metrics.rows import Floats
from diagnostics.tallying.population import Ints, Population


@dataclass(frozen=True)
class Standing:
    population: Population
    # Places in the population, of the errors that were looked at.
    seen: Ints
    # For every error of the population.
    strata: Ints
    # The part of its stratum that each seen error stands for.
    within: Floats

    @classmethod
    def of(cls, population: Population, seen: Ints) -> "Standing":
        strata, size = population.strata, population.mass[seen]
        if (priority := population.priority) is not None:
            # Errors above the bar were certain to be drawn, so each stands for itself alone.
            # The others were drawn for their size already, so each stands for the same loss.
            beyond = seen.max() + 1
            bar = priority[beyond] if beyond < len(priority) else 0.0
            strata, size = 2 * strata + (population.mass > bar), np.maximum(size, bar)
        return cls(population, seen, strata, size / np.bincount(strata[seen], size)[strata[seen]])

    @property
    def weights(self) -> Floats:
        """How much of all the errors each seen one stands for."""
        return self.within * np.bincount(self.strata, self.population.mass)[self.strata[self.seen]]

    def worth(self) -> Floats:
        """How much of the metric's error each seen one stands for."""
        strata, before = self.strata[self.seen], self.population.error_after(0.0)
        gains = np.zeros(strata.max() + 1)
        for stratum in np.unique(strata):
            # A small step, so that a curved metric such as RMSE weighs all strata on one scale.
            gains[stratum] = before - self.population.error_after(0.01 * (self.strata == stratum))
        worth = self.within * np.where(gains > 1e-12 * before, gains, 0)[strata]
        return worth if worth.any() else self.weights

    def spread(self, votes: Floats) -> Floats:
        """For every error, the chance that it is in the category that `votes` are about."""
        mass, count = self.population.mass, self.strata.max() + 1
        strata = self.strata[self.seen]
        rates = np.bincount(strata, self.within * votes, count).astype(np.float64)
        rates[np.bincount(strata, minlength=count) == 0] = np.average(votes, weights=self.weights)
        # The unseen errors make up whatever the seen ones leave of their stratum's rate.
        whole = np.bincount(self.strata, mass)
        known = np.bincount(strata, mass[self.seen] * votes, count)
        unseen = whole - np.bincount(strata, mass[self.seen], count)
        rest = np.divide(rates * whole - known, unseen, out=rates.copy(), where=unseen > 0)
        chances = rest.clip(0, 1)[self.strata]
        chances[self.seen] = votes
        return np.asarray(chances)


def effective_size(weights: Floats) -> float:
    """Kish's: the number of equally weighted examples that would say as much."""
    return float(weights.sum() ** 2 / (weights @ weights))


def weighted_share(votes: Floats, weights: Floats) -> Estimate:
    size, share = effective_size(weights), float(np.average(votes, weights=weights))
    interval = wilson(share * size, size)  # type: ignore[arg-type]
    return Estimate(share, min(interval.low, share), max(interval.high, share))
