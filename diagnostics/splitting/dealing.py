"""Dealing whole units into parts, so that each part gets its share of every stratum."""

import numpy as np

from diagnostics.split import PARTS, Part
from diagnostics.splitting.cells import Floats, Ints, Mask, numbered, quantile_bins
from diagnostics.target import Target

UNPLACED = -1
QUANTILES = 10
# The most guarded first.
LABELLED: tuple[Part, ...] = ("test", "dev", "train_dev", "train")


class Deal:
    """`parts` holds each row's position in PARTS. A row, once placed, is never dealt again."""

    def __init__(self, units: Ints, labels: Floats, target: Target, seed: int) -> None:
        self.units = units
        self.labelled: Mask = ~np.isnan(labels)
        self.parts = np.where(self.labelled, UNPLACED, PARTS.index("unlabelled")).astype(np.int8)
        self._count = int(units.max()) + 1
        self._random = np.random.default_rng(seed)
        self._classes = labels if target.classes else None
        self._strata = self._stratify(labels)

    @property
    def free(self) -> Mask:
        free: Mask = self.parts == UNPLACED
        return free

    def rows_in(self, *parts: Part) -> Mask:
        return np.isin(self.parts, [PARTS.index(part) for part in parts])

    def with_units(self, rows: Mask) -> Mask:
        """`rows`, and every row that shares a unit with one."""
        return self._rows_by_unit(rows)[self.units] > 0

    def place(self, rows: Mask, part: Part) -> None:
        self.parts[rows & self.free] = PARTS.index(part)

    def join(self, rows: Mask, parts: tuple[Part, ...] = LABELLED) -> None:
        """Place those of `rows` whose unit is already in one of `parts`."""
        for part in parts:
            self.place(rows & self.with_units(self.rows_in(part)), part)

    def draw(self, part: Part, wanted: float, pool: Mask, *, spare_classes: bool = True) -> None:
        """Place about `wanted` of the free rows in `pool`, but no class's last hope of training."""
        sizes = self._rows_by_unit(pool & self.free)
        if wanted < 0.5 or not sizes.any():
            return
        shuffled = self._random.permutation(np.flatnonzero(sizes))
        spared = self._last_of_classes(shuffled, pool) if spare_classes else sizes < 0
        queue = self._interleave(shuffled, sizes, spared)
        queue = queue[~spared[queue]]
        if not len(queue):
            return
        # A unit that would fill the part alone is left for training, unless all are that large.
        queue = queue[sizes[queue] <= max(wanted, np.median(sizes[queue]))]
        taken = np.zeros(self._count, bool)
        nearest = np.abs(np.append(0, sizes[queue].cumsum()) - wanted).argmin()
        taken[queue[: nearest if self.rows_in(part).any() else max(nearest, 1)]] = True
        self.place(taken[self.units] & pool, part)

    def _rows_by_unit(self, rows: Mask) -> Ints:
        return np.bincount(self.units[rows], minlength=self._count)

    def _stratify(self, labels: Floats) -> Ints:
        """A unit's rarest class, or the quantile of its mean."""
        units, labels = self.units[self.labelled], labels[self.labelled]
        if self._classes is None:
            means = np.bincount(units, labels, self._count) / self._rows_by_unit(
                self.labelled
            ).clip(1)
            means[self._rows_by_unit(self.labelled) == 0] = np.nan
            return quantile_bins(means, min(QUANTILES, 1 + self._count // 10))
        classes = numbered(labels)
        rarity = np.bincount(classes).argsort(kind="stable").argsort()
        strata = np.full(self._count, len(rarity))
        np.minimum.at(strata, units, rarity[classes])
        return strata

    def _last_of_classes(self, shuffled: Ints, pool: Mask) -> Mask:
        """One unit for each class that has no row left to train on outside the pool."""
        spared = np.zeros(self._count, bool)
        if self._classes is None:
            return spared
        safe = np.unique(self._classes[self.rows_in("train") | (self.free & ~pool)])
        rows = np.flatnonzero(pool & self.free & ~np.isin(self._classes, safe))
        turn = np.zeros(self._count, np.int64)
        turn[shuffled] = np.arange(len(shuffled))
        last = np.full(int(np.nanmax(self._classes)) + 1, -1)
        np.maximum.at(last, self._classes[rows].astype(np.int64), turn[self.units[rows]])
        spared[shuffled[last[last >= 0]]] = True
        return spared

    def _interleave(self, shuffled: Ints, sizes: Ints, spared: Mask) -> Ints:
        """An order of units whose every beginning holds the strata in proportion."""
        # Sixteen bits, because NumPy sorts those in linear time.
        keys = (2 * self._strata[shuffled] + spared[shuffled]).astype(np.int16)
        order = keys.argsort(kind="stable")
        strata, weights = self._strata[shuffled[order]], sizes[shuffled[order]]
        totals = np.bincount(strata, weights)
        before = (totals.cumsum() - totals)[strata]
        progress = np.empty(len(order))
        progress[order] = (weights.cumsum() - weights / 2 - before) / totals[strata]
        return shuffled[progress.argsort(kind="stable")]
