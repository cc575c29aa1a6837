"""Naive Bayes: a bell curve for each number, and a log probability for everything else."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Ints, compiled, require, require_array
from diagnostics.predictor.features import Features
from diagnostics.predictor.layout import Layout
from diagnostics.predictor.network import Network, sparse_layer


class Bayes(msgspec.Struct, frozen=True, tag="bayes"):
    # The priors, the categories and the terms.
    counts: Network
    # Numbers by classes.
    means: Floats
    variances: Floats

    def check(self, layout: Layout, outputs: int) -> None:
        self.counts.check(layout, outputs)
        require(len(self.counts.weights) == 1, "layers")
        require_array(self.means, np.float64, (len(layout.numbers), outputs), "means")
        require_array(self.variances, np.float64, self.means.shape, "variances")
        require((self.variances > 0).all(), "variances")

    def scores(self, layout: Layout, features: Features, rows: Ints) -> Floats:
        matrix = layout.sparse(features, rows)
        sums = sparse_layer(*matrix.arrays, self.counts.weights[0], self.counts.biases[0])
        return _add_bells(sums, *matrix.arrays, self.means, self.variances)


@compiled
def _add_bells(
    sums: Floats,
    starts: Ints,
    slots: NDArray[np.int32],
    values: Floats,
    means: Floats,
    variances: Floats,
) -> Floats:
    for row in range(len(sums)):
        for at in range(starts[row], starts[row + 1]):
            if slots[at] < len(means):
                for output in range(sums.shape[1]):
                    away = values[at] - means[slots[at], output]
                    sums[row, output] -= away * away / (2 * variances[slots[at], output])
    return sums
