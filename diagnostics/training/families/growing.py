"""Grows one of a booster's trees from binned rows, by the rules that scikit-learn follows.

scikit-learn steps from node to node in Python, so two of its boosters cannot share a process
without waiting for each other. This holds no lock, and serves the many fits that are scored and
thrown away. The tests hold it to scikit-learn's answers.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Function, Ints, compiled

Bins = NDArray[np.uint8]
Nodes = NDArray[np.void]

# The fields that describe a finished tree have scikit-learn's names.
NODE = np.dtype(
    [(name, np.int64) for name in ("feature_idx", "missing_go_to_left", "left", "right", "is_leaf")]
    + [(name, np.int64) for name in ("first", "end", "depth", "histogram")]
    + [(name, np.float64) for name in ("num_threshold", "value", "gain", "gradient", "hessian")]
    + [(name, np.float64) for name in ("left_gradient", "left_hessian")]
)
# The columns of a histogram, which has a row for each bin of each feature.
GRADIENT, HESSIAN, COUNT = range(3)
_LEAST_HESSIAN = 1e-3


def _helper(function: Function) -> Function:
    return cast(Callable[[Function], Function], register_jitable(error_model="numpy"))(function)


@compiled
def grow(
    bins: Bins,
    offsets: Ints,
    gradients: NDArray[np.float32],
    hessians: NDArray[np.float32],
    scores: Floats,
    histograms: Floats,
    nodes: Nodes,
    max_depth: int,
    min_rows: int,
    l2: float,
    rate: float,
) -> int:
    """Fills `nodes`, adds the tree to `scores`, and returns how many nodes it has.

    Feature j's bins start at `offsets[j]`, and its last bin is for gaps. Rows past the last
    gradient are scored but not learnt from. There is a histogram for each leaf allowed.
    """
    order, spare = np.empty(len(gradients), np.uint32), np.empty(len(gradients), np.uint32)
    for row in range(len(order)):
        order[row] = row
    root, newest, count = nodes[0], 0, 1
    root["end"] = len(order)
    _count(histograms[0], bins, offsets, order, gradients, hessians)
    for at in range(offsets[1]):
        root["gradient"] += histograms[0, at, GRADIENT]
        root["hessian"] += histograms[0, at, HESSIAN]
    has_gaps = np.empty(len(offsets) - 1, np.bool_)
    for feature in range(len(has_gaps)):
        has_gaps[feature] = histograms[0, offsets[feature + 1] - 1, COUNT] > 0

    while True:
        for node in nodes[newest:count]:
            node["is_leaf"] = 1
            node["value"] = -rate * node["gradient"] / (node["hessian"] + l2 + 1e-15)
        if count == len(nodes):
            break
        for node in nodes[newest:count]:
            if node["depth"] < max_depth and node["end"] - node["first"] >= 2 * min_rows:
                _find_split(node, histograms[node["histogram"]], offsets, has_gaps, min_rows, l2)
        parent = root
        for node in nodes[:count]:
            if node["is_leaf"] * node["gain"] > parent["is_leaf"] * parent["gain"]:
                parent = node
        if parent["is_leaf"] * parent["gain"] <= 0:
            break

        newest, count = count, count + 2
        left, right = nodes[newest], nodes[newest + 1]
        parent["is_leaf"], parent["left"], parent["right"] = 0, newest, newest + 1
        _divide(parent, left, right, order, spare, bins, offsets)
        more_left = left["end"] - left["first"] > right["end"] - right["first"]
        if not has_gaps[parent["feature_idx"]]:
            parent["missing_go_to_left"] = more_left
        # Only the smaller child's rows are counted. The larger has what is left of its parent's.
        small, large = nodes[newest + more_left], nodes[newest + 1 - more_left]
        small["histogram"], large["histogram"] = count // 2, parent["histogram"]
        counted, rest = histograms[small["histogram"]], histograms[large["histogram"]]
        _count(counted, bins, offsets, order[small["first"] : small["end"]], gradients, hessians)
        for at in range(len(rest)):
            for column in range(3):
                rest[at, column] -= counted[at, column]

    for node in nodes[:count]:
        if node["is_leaf"]:
            for row in order[node["first"] : node["end"]]:
                scores[row] += node["value"]
    for row in range(len(order), len(bins)):
        node = root
        while not node["is_leaf"]:
            node = nodes[node["right"] - _goes_left(node, bins[row, node["feature_idx"]], offsets)]
        scores[row] += node["value"]
    return count


@_helper
def _count(
    histogram: Floats,
    bins: Bins,
    offsets: Ints,
    rows: NDArray[np.uint32],
    gradients: NDArray[np.float32],
    hessians: NDArray[np.float32],
) -> None:
    histogram.fill(0)
    for row in rows:
        gradient, hessian = gradients[row], hessians[row]
        for feature in range(bins.shape[1]):
            at = np.uint64(offsets[feature] + bins[row, feature])
            histogram[at, GRADIENT] += gradient
            histogram[at, HESSIAN] += hessian
            histogram[at, COUNT] += 1


@_helper
def _find_split(
    node: Any, histogram: Floats, offsets: Ints, has_gaps: NDArray[np.bool_], least: int, l2: float
) -> None:
    """Notes on the node the cut that lowers the loss most, trying gaps on either side."""
    all_gradient, all_hessian = node["gradient"], node["hessian"]
    most, best = node["end"] - node["first"] - least, 0.0
    before = all_gradient**2 / (all_hessian + l2 + 1e-15) if node["depth"] else 0.0
    for feature in range(len(has_gaps)):
        own = histogram[offsets[feature] : offsets[feature + 1]]
        for gaps_left in range(1 + has_gaps[feature]):
            gradient, hessian = gaps_left * own[-1, GRADIENT], gaps_left * own[-1, HESSIAN]
            rows = gaps_left * own[-1, COUNT]
            for at in range(len(own) - 1):
                if not own[at, COUNT]:
                    continue
                gradient += own[at, GRADIENT]
                hessian += own[at, HESSIAN]
                rows += own[at, COUNT]
                if rows > most or all_hessian - hessian < _LEAST_HESSIAN:
                    break
                if rows < least or hessian < _LEAST_HESSIAN:
                    continue
                gain = gradient**2 / (hessian + l2) - before
                gain += (all_gradient - gradient) ** 2 / (all_hessian - hessian + l2)
                if gain > best:
                    best = node["gain"] = gain
                    node["feature_idx"], node["num_threshold"] = feature, at
                    node["missing_go_to_left"] = gaps_left
                    node["left_gradient"], node["left_hessian"] = gradient, hessian


@_helper
def _divide(
    parent: Any,
    left: Any,
    right: Any,
    order: NDArray[np.uint32],
    spare: NDArray[np.uint32],
    bins: Bins,
    offsets: Ints,
) -> None:
    """Moves the left child's rows to the front of the parent's stretch of `order`."""
    middle, moved, feature = parent["first"], 0, parent["feature_idx"]
    for row in order[parent["first"] : parent["end"]]:
        # Written to both sides and kept on one, since a branch here could not be predicted.
        order[middle] = spare[moved] = row
        stays = _goes_left(parent, bins[row, feature], offsets)
        middle, moved = middle + stays, moved + 1 - stays
    for at in range(moved):
        order[middle + at] = spare[at]
    left["first"], left["end"], right["first"], right["end"] = (
        parent["first"],
        middle,
        middle,
        parent["end"],
    )
    left["depth"] = right["depth"] = parent["depth"] + 1
    left["gradient"], left["hessian"] = parent["left_gradient"], parent["left_hessian"]
    right["gradient"] = parent["gradient"] - left["gradient"]
    right["hessian"] = parent["hessian"] - left["hessian"]


@_helper
def _goes_left(node: Any, bin: int, offsets: Ints) -> int:
    is_gap = bin == offsets[node["feature_idx"] + 1] - offsets[node["feature_idx"]] - 1
    return int((bin <= node["num_threshold"]) | (is_gap & node["missing_go_to_left"]))
