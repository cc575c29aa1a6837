"""Models that compare a row with training rows they have kept: neighbours and kernels."""

from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Ints, compiled, require, require_array
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.layout import Layout
from diagnostics.predictor.network import dense_layer

KernelShape = Literal["rbf", "poly", "linear"]
_SHAPES = {"rbf": 0, "poly": 1, "linear": 2}
_BLOCK_CELLS = 200_000


class Points(msgspec.Struct, frozen=True):
    # A row for each slot, listing the points that have a value there.
    by_slot: Sparse
    squared_lengths: Floats

    def check(self, layout: Layout) -> int:
        """Returns the number of points."""
        require(not layout.for_trees and self.by_slot.rows == layout.width, "width of the points")
        require_array(self.squared_lengths, np.float64, (-1,), "points")
        require(len(self.squared_lengths), "number of points")
        self.by_slot.check(len(self.squared_lengths), "points")
        return len(self.squared_lengths)

    def blocks(self, rows: Ints) -> list[Ints]:
        """So few rows at a time that their products with every point stay in the cache."""
        step = max(1, _BLOCK_CELLS // len(self.squared_lengths))
        return [rows[first : first + step] for first in range(0, max(len(rows), 1), step)]

    def products(self, matrix: Sparse) -> tuple[Floats, Floats, Floats]:
        """Each row's product with each point, and the squared lengths of both."""
        dots = _dots(*matrix.arrays, *self.by_slot.arrays, len(self.squared_lengths))
        return dots, matrix.squared_lengths(), self.squared_lengths


class Neighbours(msgspec.Struct, frozen=True, tag="neighbours"):
    """Of points equally far away, the earlier ones count."""

    points: Points
    # For each point, what it adds to which output.
    votes: Sparse
    outputs: int
    count: int
    by_distance: bool

    def check(self, layout: Layout, outputs: int) -> None:
        points = self.points.check(layout)
        self.votes.check(outputs, "votes")
        require(self.votes.rows == points == len(self.votes.slots), "number of votes")
        require(self.outputs == outputs and 0 < self.count <= points, "number of neighbours")

    def scores(self, layout: Layout, features: Features, rows: Ints) -> Floats:
        rules = self.votes.slots, self.votes.values, self.outputs, self.count, self.by_distance
        sums = []
        for block in self.points.blocks(rows):
            dots, lengths, point_lengths = self.points.products(layout.sparse(features, block))
            sums.append(_vote(dots, lengths, point_lengths, *rules))
        return np.concatenate(sums)


class Kernel(msgspec.Struct, frozen=True, tag="kernel"):
    points: Points
    shape: KernelShape
    gamma: float
    degree: int
    weights: Floats
    biases: Floats

    def check(self, layout: Layout, outputs: int) -> None:
        require_array(self.weights, np.float64, (self.points.check(layout), outputs), "weights")
        require_array(self.biases, np.float64, (outputs,), "biases")
        require(self.gamma > 0 and 0 < self.degree < 10, "kernel")

    def scores(self, layout: Layout, features: Features, rows: Ints) -> Floats:
        sums = []
        for block in self.points.blocks(rows):
            products = self.points.products(layout.sparse(features, block))
            alike = _similarity(*products, _SHAPES[self.shape], self.gamma, self.degree)
            sums.append(dense_layer(alike, self.weights, self.biases))
        return np.concatenate(sums)


@compiled
def _dots(
    starts: Ints,
    slots: NDArray[np.int32],
    values: Floats,
    point_starts: Ints,
    point_ids: NDArray[np.int32],
    point_values: Floats,
    count: int,
) -> Floats:
    dots = np.zeros((len(starts) - 1, count))
    for row in range(len(dots)):
        sums = dots[row]
        for at in range(starts[row], starts[row + 1]):
            first, end = point_starts[slots[at]], point_starts[slots[at] + 1]
            value, theirs, ids = values[at], point_values[first:end], point_ids[first:end]
            if len(theirs) == count:
                # Every point has this slot, so the loop needs no look-up and can be vectorised.
                for point in range(count):
                    sums[point] += value * theirs[point]
            else:
                for i in range(len(theirs)):
                    sums[np.uint32(ids[i])] += value * theirs[i]
    return dots


@compiled
def _vote(
    dots: Floats,
    lengths: Floats,
    point_lengths: Floats,
    vote_outputs: NDArray[np.int32],
    vote_values: Floats,
    outputs: int,
    count: int,
    by_distance: bool,
) -> Floats:
    sums = np.zeros((len(dots), outputs))
    nearest, gaps = np.zeros(count, np.int64), np.empty(count)
    for row in range(len(dots)):
        gaps[:] = np.inf
        for point in range(len(point_lengths)):
            gap = max(lengths[row] + point_lengths[point] - 2 * dots[row, point], 0.0)
            if gap < gaps[count - 1]:
                place = count - 1
                while place and gap < gaps[place - 1]:
                    gaps[place], nearest[place] = gaps[place - 1], nearest[place - 1]
                    place -= 1
                gaps[place], nearest[place] = gap, point
        total = 0.0
        for place in range(count):
            weight = 1.0
            if by_distance:
                # Exact copies of the row take all the weight between them.
                weight = 1 / np.sqrt(gaps[place]) if gaps[0] else 1.0 * (gaps[place] == 0)
            sums[row, vote_outputs[nearest[place]]] += weight * vote_values[nearest[place]]
            total += weight
        for output in range(outputs):
            sums[row, output] /= total
    return sums


@compiled
def _similarity(
    dots: Floats, lengths: Floats, point_lengths: Floats, shape: int, gamma: float, degree: int
) -> Floats:
    for row in range(len(dots)):
        for point in range(len(point_lengths)):
            if shape == 0:
                gap = max(lengths[row] + point_lengths[point] - 2 * dots[row, point], 0.0)
                dots[row, point] = np.exp(-gamma * gap)
            elif shape == 1:
                dots[row, point] = (gamma * dots[row, point] + 1) ** degree
    return dots
