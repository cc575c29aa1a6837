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
_SWEEP_ROWS, _SWEEP_NODES = 64, 256
_LEVELS_AT_ONCE = 4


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
        stays = self.nodes[:, LEFT:] == np.arange(count)[:, None]
        require((stays[:, 0] == stays[:, 1]).all(), "leaves")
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
    """Moves a block of rows down one tree at a time.

    Neither way of doing so has a branch to mispredict or a row that waits on the one before, which
    makes them several times as fast as following one row to its leaf. Indices are unsigned because
    Numba tests every signed one for being negative.
    """
    count, width = matrix.shape
    block = max(1, min(count, max(64, _BLOCK_CELLS // width)))
    sums = np.empty((count, len(start)))
    # Each value twice: a gap is below every threshold in one copy, and above it in the other.
    doubled = np.empty((2 * width, block), np.float32)
    reached = np.empty(block, np.uint32)
    moving, moved_to = np.empty(block + 1, np.uint32), np.empty(block, np.uint32)
    for first in range(0, count, block):
        size = min(block, count - first)
        for i in range(size):
            for output in range(len(start)):
                sums[first + i, output] = start[output]
            for slot in range(width):
                value = matrix[first + i, slot]
                doubled[2 * slot, i] = -np.inf if value != value else value
                doubled[2 * slot + 1, i] = np.inf if value != value else value
        for tree, root in enumerate(roots):
            for i in range(size):
                reached[i] = root
            at, last = root, root
            while size >= _SWEEP_ROWS and at <= last < root + _SWEEP_NODES:
                last = max(last, np.int64(nodes[at, LEFT]), np.int64(nodes[at, RIGHT]))
                at += 1
            if at > last:
                # A small tree: each split is tried on all rows, many to an instruction.
                for at in range(root, last + 1):
                    here, left, right = np.uint32(at), nodes[at, LEFT], nodes[at, RIGHT]
                    if left == here:
                        continue
                    column, threshold = nodes[at, SLOT], floats[at, THRESHOLD]
                    for i in range(size):
                        child = right if doubled[column, i] > threshold else left
                        was = reached[i]
                        reached[i] = child if was == here else was
            else:
                # A large one: rows go down a level at a time, and drop out at their leaves.
                stop = roots[tree + 1] if tree + 1 < len(roots) else len(nodes)
                if 0 < stop - root < 16 * size:
                    # A forest outgrows the cache. Reading a tree in order fetches it several times
                    # as fast as the walk would. The sum is stored so that the reads are kept.
                    read = 0
                    for at in range(root, stop, 4):
                        read += nodes[np.uint64(at), SLOT] + leaf_starts[np.uint64(at)]
                    for at in range(leaf_starts[root], leaf_starts[stop], 8):
                        read += leaf_outputs[np.uint64(at)] + (leaf_values[np.uint64(at)] > 0)
                    moving[block] = read > 0
                for i in range(size):
                    moving[i], moved_to[i] = i, root
                active = size
                while active:
                    for _ in range(_LEVELS_AT_ONCE):
                        for i in range(active):
                            node = moved_to[i]
                            above = doubled[nodes[node, SLOT], moving[i]] > floats[node, THRESHOLD]
                            moved_to[i] = nodes[node, np.uint64(LEFT + above)]
                    still = 0
                    for i in range(active):
                        row, node = moving[i], moved_to[i]
                        reached[row] = node
                        moving[np.uint64(still)], moved_to[np.uint64(still)] = row, node
                        still += nodes[node, LEFT] != node
                    active = still
            for i in range(size):
                leaf, place = reached[i], np.uint64(first + i)
                for cell in range(np.uint64(leaf_starts[leaf]), np.uint64(leaf_starts[leaf + 1])):
                    sums[place, np.uint32(leaf_outputs[cell])] += leaf_values[cell]
    return sums
