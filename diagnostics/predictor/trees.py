"""A tree, a forest or a booster: each is a sum over the leaves that a row reaches."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import (
    Floats,
    Ints,
    compiled,
    require,
    require_array,
    require_within,
)
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.layout import Layout

# The columns of `nodes`. Sixteen bytes a node keep a whole tree in the processor's cache.
SLOT, THRESHOLD, LEFT, RIGHT = range(4)
_BLOCK_CELLS = 32_768


class Trees(msgspec.Struct, frozen=True, tag="trees"):
    """A row goes right when its value is above the threshold, which is the bits of a float32.

    SLOT is twice the feature's slot, plus one if a gap goes right. A leaf leads to itself.
    """

    roots: Ints
    nodes: NDArray[np.uint32]
    # For each node, what it adds to which outputs.
    leaves: Sparse
    start: Floats

    def check(self, layout: Layout, outputs: int) -> None:
        require(layout.for_trees, "layout for trees")
        require_array(self.nodes, np.uint32, (-1, 4), "nodes")
        require_array(self.roots, np.int64, (-1,), "roots")
        require_array(self.start, np.float64, (outputs,), "starting scores")
        count = len(self.nodes)
        require_within(self.roots, 0, count, "roots")
        require_within(self.nodes[:, SLOT], 0, 2 * layout.width, "nodes")
        for children in (self.nodes[:, LEFT], self.nodes[:, RIGHT]):
            require_within(children, 0, count, "nodes")
            # A walk that only moves forward must end.
            require((children >= np.arange(count)).all(), "order of nodes")
        splits = np.count_nonzero(self.nodes[:, LEFT] != self.nodes[:, RIGHT])
        require(len(self.roots) + 2 * splits == count, "number of trees")
        self.leaves.check(outputs, "leaves")
        require(self.leaves.rows == count, "number of leaves")

    def scores(self, layout: Layout, features: Features, rows: Ints) -> Floats:
        return self.add_up(layout.ranked(features, rows), self.roots, self.start)

    def add_up(self, matrix: NDArray[np.float32], roots: Ints, start: Floats) -> Floats:
        floats = self.nodes.view(np.float32)
        return _walk(matrix, roots, self.nodes, floats, *self.leaves.arrays, start)


@compiled
def _walk(
    matrix: NDArray[np.float32],
    roots: Ints,
    nodes: NDArray[np.uint32],
    floats: NDArray[np.float32],
    leaf_starts: Ints,
    leaf_outputs: NDArray[np.int32],
    leaf_values: Floats,
    start: Floats,
) -> Floats:
    """Moves a block of rows down one tree a level at a time.

    The inner loop has no branch to mispredict and no step that waits on the one before, which
    makes it several times as fast as following one row to its leaf. Indices are unsigned because
    Numba tests every signed one for being negative.
    """
    count, width = matrix.shape
    block = max(1, min(count, max(64, _BLOCK_CELLS // width)))
    sums = np.empty((count, len(start)))
    # Each value twice: a gap is below every threshold in one copy, and above it in the other.
    doubled = np.empty((block, 2 * width), np.float32)
    reached, moving = np.empty(block, np.uint32), np.empty(block, np.uint32)
    for first in range(0, count, block):
        size = min(block, count - first)
        for i in range(size):
            for output in range(len(start)):
                sums[first + i, output] = start[output]
            for slot in range(width):
                value = matrix[first + i, slot]
                doubled[i, 2 * slot] = -np.inf if value != value else value
                doubled[i, 2 * slot + 1] = np.inf if value != value else value
        for root in roots:
            for i in range(size):
                reached[i], moving[i] = root, i
            active = size
            while active:
                still = 0
                for i in range(active):
                    row = moving[i]
                    node = reached[row]
                    above = doubled[row, nodes[node, SLOT]] > floats[node, THRESHOLD]
                    child = nodes[node, np.uint64(LEFT + above)]
                    reached[row], moving[np.uint64(still)] = child, row
                    still += child != node
                active = still
            for i in range(size):
                leaf, place = reached[i], np.uint64(first + i)
                for at in range(np.uint64(leaf_starts[leaf]), np.uint64(leaf_starts[leaf + 1])):
                    sums[place, np.uint32(leaf_outputs[at])] += leaf_values[at]
    return sums
