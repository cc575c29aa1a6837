"""Chooses rows for side fits. Classes keep their shares, and a unit's rows stay together."""

from dataclasses import dataclass

import numpy as np

from diagnostics.predictor.compiled import Floats, Ints

FOLDS = 5
CURVE_POINTS = 8
_SMALLEST_USEFUL = 30
_QUANTILES = 10


@dataclass(frozen=True)
class Sampler:
    """`labels` and `units` follow the table's rows. Every result is positions in the table."""

    labels: Floats
    units: Ints
    by_class: bool

    def order(self, rows: Ints, seed: tuple[int, ...]) -> Ints:
        """A shuffle of whole units, of which every start is a stratified sample."""
        unit_of, strata, ranks = self._dealt(rows, seed)
        places = np.empty(len(strata), np.int64)
        ties = np.random.default_rng((*seed, 1)).random(len(strata))
        shares = (ranks + ties * (ranks > 0)) / np.bincount(strata)[strata]
        places[np.argsort(shares + ties * 1e-12)] = np.arange(len(strata))
        return rows[np.argsort(places[unit_of], kind="stable")]

    def folds(self, rows: Ints, seed: tuple[int, ...]) -> list[tuple[Ints, Ints]]:
        """Rows to fit and rows to hold out. With fewer than five units there are fewer folds."""
        unit_of, strata, ranks = self._dealt(rows, seed)
        if len(strata) < 2:
            return []
        counts = np.bincount(strata)
        fold_of = (((counts.cumsum() - counts)[strata] + ranks) % FOLDS)[unit_of]
        return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in np.unique(fold_of)]

    def set_aside(self, rows: Ints, share: float, seed: tuple[int, ...]) -> Ints:
        """Whole units for early stopping, never all there is of a class. It may be empty."""
        ordered = self.order(rows, seed)
        cut = len(rows) - int(np.ceil(share * len(rows)))
        aside = ordered[cut:][self.units[ordered[cut:]] != self.units[ordered[max(cut - 1, 0)]]]
        if self.by_class:
            unlearnt = ~np.isin(self.labels[aside], self.labels[ordered[: len(rows) - len(aside)]])
            aside = aside[~np.isin(self.units[aside], self.units[aside[unlearnt]])]
        return np.sort(aside)

    def _dealt(self, rows: Ints, seed: tuple[int, ...]) -> tuple[Ints, Ints, Ints]:
        """Each row's unit; and each unit's stratum, and its random rank within that."""
        _, unit_of = np.unique(self.units[rows], return_inverse=True)
        labels, count = self.labels[rows], int(unit_of.max()) + 1
        if self.by_class:
            # A unit of mixed classes counts as its rarest, which most needs spreading out.
            classes = labels.astype(np.int64)
            rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
            strata = np.full(count, len(rarity))
            np.minimum.at(strata, unit_of, rarity[classes])
        else:
            means = np.bincount(unit_of, labels) / np.bincount(unit_of)
            cuts = np.quantile(means, np.arange(1, _QUANTILES) / _QUANTILES)
            strata = np.searchsorted(cuts, means)
        shuffled = np.random.default_rng((*seed, 2)).permutation(count)
        grouped = shuffled[np.argsort(strata[shuffled].astype(np.int16), kind="stable")]
        sizes, ranks = np.bincount(strata), np.empty(count, np.int64)
        ranks[grouped] = np.arange(count) - (sizes.cumsum() - sizes)[strata[grouped]]
        return unit_of, strata, ranks


def half_of(rows: int) -> int:
    return max(1, rows // 2)


def curve_sizes(rows: int) -> list[int]:
    """Ascending, with half and all of the rows among them. Halvings where there is room."""
    halvings = [rows >> step for step in range(CURVE_POINTS) if rows >> step >= _SMALLEST_USEFUL]
    if len(halvings) >= CURVE_POINTS - 1:
        return halvings[::-1]
    sizes = {int(rows / 2 ** (step / 2)) for step in range(CURVE_POINTS)}
    return sorted({size for size in sizes if size >= 2} | {half_of(rows), rows})


def sample(rows: Ints, most: int) -> Ints:
    """At most so many of the rows, in order, and the same ones for every run."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
