"""Rounds each feature to a few steps, as a booster needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.layout import FAR_FOR_TREES

_SAMPLE_ROWS = 200_000
# A sample that should hold this many values holds none twice in a billion times.
_SURELY_SAMPLED = 20


@dataclass(frozen=True)
class Binning:
    """scikit-learn's rule, but blind to row weights, with which it takes seconds a column."""

    # For each feature, the highest value in each bin. Infinite from its last bin on.
    edges: Floats
    sizes: Ints
    # scikit-learn 1.9 bins a sample of a large table, and fails on a feature with no value in it.
    # Where that could happen, a gap counts as the feature's lowest value.
    scarce: NDArray[np.bool_]

    @classmethod
    def learn(cls, matrix: NDArray[np.float32], max_bins: int, weights: Floats | None) -> "Binning":
        scarce = np.zeros(matrix.shape[1], bool)
        if len(matrix) > _SAMPLE_ROWS:
            lightest = 1 if weights is None else weights.min() / weights.mean()
            scarce = (~np.isnan(matrix)).mean(axis=0) * lightest * _SAMPLE_ROWS < _SURELY_SAMPLED
        edges = np.full((matrix.shape[1], max_bins), np.inf)
        for feature, column in enumerate(matrix[:: 1 + len(matrix) // _SAMPLE_ROWS].T):
            if scarce[feature]:
                column = np.nan_to_num(matrix[:, feature], nan=-2 * FAR_FOR_TREES)
            values = np.sort(column[~np.isnan(column)]).astype(np.float64)
            steps = np.flatnonzero(values[1:] > values[:-1])
            below, above = steps, steps + 1
            if len(steps) >= max_bins:
                quantiles = np.arange(1, max_bins) * len(values)
                below, above = (quantiles - 1) // max_bins, quantiles // max_bins
            found = np.unique((values[below] + values[above]) / 2)
            edges[feature, : len(found)] = found
        return cls(edges, 1 + np.isfinite(edges).sum(axis=1), scarce)

    def bins(self, matrix: NDArray[np.float32]) -> NDArray[np.uint8]:
        """A gap goes in the bin after the feature's last, or in a scarce feature's first."""
        bins = np.empty(matrix.shape, np.uint8)
        for feature, size in enumerate(self.sizes):
            bins[:, feature] = np.searchsorted(self.edges[feature, :size], matrix[:, feature])
            if self.scarce[feature]:
                bins[np.isnan(matrix[:, feature]), feature] = 0
        return bins

    def rounded(self, matrix: NDArray[np.float32]) -> Floats:
        return np.where(np.isnan(matrix) & ~self.scarce, np.nan, self.bins(matrix))

    def thresholds(self, features: Ints, cuts: Floats) -> Floats:
        """Cuts between bins, as cuts between values."""
        return self.edges[features, np.clip(cuts, 0, self.edges.shape[1] - 1).astype(np.int64)]
