"""Layers of weighted sums. A linear model is a network of one layer."""

from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Ints, compiled, require, require_array
from diagnostics.predictor.features import Features
from diagnostics.predictor.layout import Layout

Activation = Literal["identity", "relu", "tanh", "logistic"]
_BENDS = {"identity": 0, "relu": 1, "tanh": 2, "logistic": 3}


class Network(msgspec.Struct, frozen=True, tag="network"):
    # Each is inputs by outputs.
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    activation: Activation = "identity"

    def check(self, layout: Layout, outputs: int) -> None:
        require(not layout.for_trees and 0 < len(self.weights) == len(self.biases), "layers")
        width = layout.width
        for weights, biases in zip(self.weights, self.biases, strict=True):
            require_array(weights, np.float64, (width, -1), "weights")
            width = weights.shape[1]
            require_array(biases, np.float64, (width,), "biases")
        require(width == outputs, "number of outputs")

    def scores(self, layout: Layout, features: Features, rows: Ints) -> Floats:
        sums = sparse_layer(*layout.sparse(features, rows).arrays, self.weights[0], self.biases[0])
        for layer in range(1, len(self.weights)):
            sums = dense_layer(sums, self.weights[layer], self.biases[layer], self.activation)
        return sums


def dense_layer(
    inputs: Floats, weights: Floats, biases: Floats, activation: Activation = "identity"
) -> Floats:
    return _dense_layer(inputs, weights, biases, _BENDS[activation])


@compiled
def sparse_layer(
    starts: Ints, slots: NDArray[np.int32], values: Floats, weights: Floats, biases: Floats
) -> Floats:
    sums = np.zeros((len(starts) - 1, len(biases)))
    for row in range(len(sums)):
        for at in range(starts[row], starts[row + 1]):
            slot, value = slots[at], values[at]
            for unit in range(len(biases)):
                sums[row, unit] += value * weights[slot, unit]
        for unit in range(len(biases)):
            sums[row, unit] += biases[unit]
    return sums


@compiled
def _dense_layer(inputs: Floats, weights: Floats, biases: Floats, bend: int) -> Floats:
    sums = np.zeros((len(inputs), len(biases)))
    for row in range(len(sums)):
        for slot in range(len(weights)):
            value = inputs[row, slot]
            if bend == 1:
                value = max(value, 0.0)
            elif bend == 2:
                value = np.tanh(value)
            elif bend == 3:
                value = 1 / (1 + np.exp(-value))
            for unit in range(len(biases)):
                sums[row, unit] += value * weights[slot, unit]
        for unit in range(len(biases)):
            sums[row, unit] += biases[unit]
    return sums
