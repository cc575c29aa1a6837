from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from diagnostics.errors import Refused
from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.features import Sparse
from diagnostics.predictor.layout import FAR_FOR_TREES
from diagnostics.predictor.trees import LEFT, RIGHT, SLOT, THRESHOLD, Trees
from diagnostics.training.families.lesson import Learnt, Lesson, Settings, floats
from diagnostics.training.families.networks import DIVERGED
from diagnostics.training.subsets import sample
from diagnostics.training.threads import with_openmp

_LOSS_ROWS = 5_000
# A booster's threads spin while they wait for each other. On few rows, or with no core to spare,
# that makes it many times slower than one thread.
_ROWS_FOR_THREADS = 200_000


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


def boosting(lesson: Lesson) -> Learnt:
    aside, weights, stopping = lesson.aside, lesson.weights, bool(lesson.aside.any())
    kind = HistGradientBoostingClassifier if lesson.classes else HistGradientBoostingRegressor
    estimator = kind(**lesson.settings | {"early_stopping": stopping}, random_state=lesson.seed)
    matrix = lesson.matrix(lesson.rows[~aside])
    fit = partial(
        estimator.fit, matrix, lesson.labels[~aside], None if weights is None else weights[~aside]
    )
    if stopping:
        fit = partial(
            fit,
            X_val=lesson.matrix(lesson.rows[aside]),
            y_val=lesson.labels[aside],
            sample_weight_val=None if weights is None else weights[aside],
        )
    with_openmp(max(1, lesson.threads - 1) if len(matrix) >= _ROWS_FOR_THREADS else 1, fit)

    members = [member.nodes for stage in estimator._predictors for member in stage]
    sizes, found = np.array([len(member) for member in members]), np.concatenate(members)
    is_leaf = found["is_leaf"].astype(bool)
    if not np.abs(found["value"][is_leaf]).max() < 1e30:
        raise Refused(DIVERGED, field="params")
    start = floats(estimator._baseline_prediction.ravel())
    outputs = np.repeat(np.arange(len(sizes)) % len(start), sizes).astype(np.int32)
    leaves = Sparse(np.append(0, is_leaf.cumsum()), outputs[is_leaf], found["value"][is_leaf])
    fields = ("feature_idx", "num_threshold", "missing_go_to_left", "left", "right")
    roots = sizes.cumsum() - sizes
    nodes = _packed(np.repeat(roots, sizes), 0, is_leaf, *(found[field] for field in fields))
    trees = Trees(roots, nodes, leaves, start)
    return Learnt(
        trees,
        lesson.link,
        lesson.answers_of(estimator),
        early_stopping=stopping,
        losses=partial(_losses_by_round, lesson, trees),
    )


def _growing(lesson: Lesson) -> Settings:
    # Pruning is asked for in the target's own squared units.
    return lesson.settings | {"ccp_alpha": lesson.settings["ccp_alpha"] / lesson.scale**2}


def _averaged(lesson: Lesson, estimator: Any, members: Sequence[Any]) -> Learnt:
    """One tree at a time, since a table of every node by every class can be huge."""
    sizes = np.array([member.node_count for member in members])
    roots = sizes.cumsum() - sizes
    nodes, counts, outputs, values = [], [], [], []
    for root, member in zip(roots.tolist(), members, strict=True):
        is_leaf = member.children_left < 0
        splits = member.feature, member.threshold, member.missing_go_to_left
        nodes.append(
            _packed(root, root, is_leaf, *splits, member.children_left, member.children_right)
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


def _packed(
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


def _losses_by_round(lesson: Lesson, trees: Trees) -> list[float]:
    """Log loss or half the squared error, on a sample of the rows that were fitted."""
    chosen = sample(np.flatnonzero(~lesson.aside), _LOSS_ROWS)
    matrix, labels = lesson.matrix(lesson.rows[chosen]), lesson.labels[chosen]
    weights = None if lesson.weights is None else lesson.weights[chosen]
    scores, zeros = np.tile(trees.start, (len(chosen), 1)), np.zeros_like(trees.start)
    losses = []
    for roots in trees.roots.reshape(-1, len(trees.start)):
        scores += trees.add_up(matrix, roots, zeros)
        losses.append(float(np.average(_loss(lesson.classes, scores, labels), weights=weights)))
    return losses


def _loss(classes: int, scores: Floats, labels: NDArray[Any]) -> Floats:
    if not classes:
        return floats((scores[:, 0] - labels) ** 2 / 2)
    if classes == 2:
        return floats(np.logaddexp(0, np.where(labels, -scores[:, 0], scores[:, 0])))
    return floats(logsumexp(scores, axis=1) - scores[np.arange(len(labels)), labels])
