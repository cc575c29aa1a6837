from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import (
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from diagnostics.predictor.compiled import Ints
from diagnostics.predictor.features import Sparse
from diagnostics.predictor.layout import FAR_FOR_TREES
from diagnostics.predictor.trees import LEFT, RIGHT, SLOT, THRESHOLD, Trees
from diagnostics.training.families.lesson import Learnt, Lesson, Settings


def tree(lesson: Lesson) -> Learnt:
    kind = DecisionTreeClassifier if lesson.classes else DecisionTreeRegressor
    estimator = kind(**_growing(lesson), random_state=lesson.seed)
    estimator.fit(lesson.matrix(lesson.rows), lesson.labels, lesson.weights)
    return _averaged(lesson, estimator, [estimator.tree_])


def forest(lesson: Lesson) -> Learnt:
    kind = RandomForestClassifier if lesson.classes else RandomForestRegressor
    estimator = kind(**_growing(lesson), random_state=lesson.seed, n_jobs=lesson.threads)
    estimator.fit(lesson.matrix(lesson.rows), lesson.labels, lesson.weights)
    estimator.n_jobs = 1
    return _averaged(lesson, estimator, [member.tree_ for member in estimator.estimators_])


def _growing(lesson: Lesson) -> Settings:
    # Pruning is asked for in the target's own squared units.
    # Divided twice, since the square of a tiny scale is 0.
    alpha = lesson.settings["ccp_alpha"] / lesson.scale / lesson.scale
    return lesson.settings | {"ccp_alpha": alpha}


def _averaged(lesson: Lesson, estimator: Any, members: Sequence[Any]) -> Learnt:
    """One tree at a time, since a table of every node by every class can be huge."""
    sizes = np.array([member.node_count for member in members])
    roots = sizes.cumsum() - sizes
    nodes, counts, outputs, values = [], [], [], []
    for root, member in zip(roots.tolist(), members, strict=True):
        is_leaf = member.children_left < 0
        splits = member.feature, member.threshold, member.missing_go_to_left
        nodes.append(
            packed(root, root, is_leaf, *splits, member.children_left, member.children_right)
        )
        added = member.value[:, 0, :]
        node, output = np.nonzero((added != 0) & is_leaf[:, None])
        counts.append(np.bincount(node, minlength=len(is_leaf)))
        outputs.append(output.astype(np.int32))
        # Votes are divided by their total later, which keeps an exact tie exact.
        values.append(added[node, output] / (1 if lesson.classes else len(members)))
    starts = np.append(0, np.concatenate(counts).cumsum())
    leaves = Sparse(starts, np.concatenate(outputs), np.concatenate(values))
    trees = Trees(roots, np.concatenate(nodes), leaves, np.zeros(lesson.classes or 1))
    return Learnt(trees, "votes" if lesson.classes else "quantity", lesson.answers_of(estimator))


def packed(
    root: Ints | int, first: int, is_leaf: NDArray[np.bool_], *fields: NDArray[Any]
) -> NDArray[np.uint32]:
    """Children are counted from `root`, and the first node here will be node `first`."""
    slot, threshold, gap_goes_left, left, right = fields
    # An infinite threshold parts gaps from values. Rounding down keeps every comparison the same.
    exact = np.minimum(threshold, 2 * FAR_FOR_TREES)
    rounded = exact.astype(np.float32)
    rounded = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    itself = first + np.arange(len(is_leaf))
    nodes = np.empty((len(is_leaf), 4), np.uint32)
    nodes[:, SLOT] = np.where(is_leaf, 0, 2 * slot + (gap_goes_left == 0))
    nodes[:, THRESHOLD] = rounded.view(np.uint32)
    nodes[:, LEFT] = np.where(is_leaf, itself, root + left)
    nodes[:, RIGHT] = np.where(is_leaf, itself, root + right)
    return nodes
