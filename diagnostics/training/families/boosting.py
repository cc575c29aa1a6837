from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from diagnostics.errors import Refused
from diagnostics.predictor.compiled import Floats
from diagnostics.predictor.features import Sparse
from diagnostics.predictor.trees import Trees
from diagnostics.training.families.binning import Binning
from diagnostics.training.families.growing import NODE, Nodes, grow
from diagnostics.training.families.lesson import Learnt, Lesson, floats
from diagnostics.training.families.networks import DIVERGED
from diagnostics.training.families.trees import packed
from diagnostics.training.subsets import sample
from diagnostics.training.threads import with_openmp

_LOSS_ROWS = 5_000
_HISTOGRAM_BINS = 10_000_000
# scikit-learn's threads spin while they wait for each other. On few rows, or with no core to
# spare, that makes them many times slower than one thread.
_ROWS_FOR_THREADS = 200_000


def boosting(lesson: Lesson) -> Learnt:
    settings, stopping = lesson.settings, bool(lesson.aside.any())
    # The rows that are fitted come first, and those that are only watched after them.
    order, size = np.argsort(lesson.aside, kind="stable"), int((~lesson.aside).sum())
    matrix, labels = lesson.matrix(lesson.rows[order]), lesson.labels[order]
    weights = None if lesson.weights is None else lesson.weights[order]
    binning = Binning.learn(matrix[:size], settings["max_bins"], weights)
    leaves = min(settings["max_leaf_nodes"] or size, max(1, size // settings["min_samples_leaf"]))
    plain = settings["max_features"] == 1 and leaves * binning.sizes.sum() <= _HISTOGRAM_BINS
    if plain and not lesson.kept:
        start, members = _boost(lesson, binning, matrix, labels, weights, size, leaves)
        return Learnt(_as_trees(binning, start, members), lesson.link, early_stopping=stopping)

    kind = HistGradientBoostingClassifier if lesson.classes else HistGradientBoostingRegressor
    estimator = kind(**settings | {"early_stopping": stopping}, random_state=lesson.seed)
    columns = {"X": binning.rounded(matrix), "y": labels, "sample_weight": weights}
    given = {name: column[:size] for name, column in columns.items() if column is not None}
    if stopping:
        given |= {f"{name}_val": c[size:] for name, c in columns.items() if c is not None}
    threads = max(1, lesson.threads - 1) if size >= _ROWS_FOR_THREADS else 1
    with_openmp(threads, partial(estimator.fit, **given))
    members = [member.nodes for stage in estimator._predictors for member in stage]
    trees = _as_trees(binning, floats(estimator._baseline_prediction.ravel()), members)
    predict = estimator.predict_proba if lesson.classes else estimator.predict
    return Learnt(
        trees,
        lesson.link,
        lambda rows: predict(binning.rounded(lesson.matrix(rows))),
        early_stopping=stopping,
        losses=partial(_losses_by_round, lesson, trees),
    )


def _boost(
    lesson: Lesson,
    binning: Binning,
    matrix: NDArray[np.float32],
    labels: NDArray[Any],
    weights: Floats | None,
    size: int,
    leaves: int,
) -> tuple[Floats, list[Nodes]]:
    """scikit-learn's rounds, around our own tree grower."""
    settings, classes = lesson.settings, lesson.classes
    weights = np.ones(len(labels)) if weights is None else weights
    # Outputs by rows, so that each output's scores lie together in memory.
    wanted = labels == np.arange(classes)[:, None] if classes > 2 else labels[None, :]
    start = np.average(wanted[:, :size], axis=1, weights=weights[:size])
    if classes:
        start = special.logit(start) if classes == 2 else np.log(start) - np.log(start).mean()
    scores = np.repeat(start[:, None], len(labels), axis=1)
    bins, offsets = binning.bins(matrix), np.append(0, (binning.sizes + 1).cumsum())
    histograms = np.empty((leaves, offsets[-1], 3))
    rules = (
        settings["max_depth"] or leaves,
        settings["min_samples_leaf"],
        float(settings["l2_regularization"]),
        float(settings["learning_rate"]),
    )
    members, watched, patience = list[Nodes](), list[float](), settings["n_iter_no_change"]
    for _ in range(settings["max_iter"]):
        if size < len(labels):
            watched.append(_loss(classes, scores[:, size:].T, labels[size:], weights[size:]))
            earlier = watched[-patience - 1] if len(watched) > patience else np.inf
            if min(watched[-patience:]) >= earlier - settings["tol"]:
                break
        said, curvature = scores[:, :size], np.ones((1, size))
        if classes:
            said = special.expit(said) if classes == 2 else special.softmax(said, axis=0)
            curvature = said * (1 - said)
        gradients = ((said - wanted[:, :size]) * weights[:size]).astype(np.float32)
        hessians = (curvature * weights[:size]).astype(np.float32)
        for gradient, hessian, score in zip(gradients, hessians, scores, strict=True):
            nodes = np.zeros(2 * leaves - 1, NODE)
            count = grow(bins, offsets, gradient, hessian, score, histograms, nodes, *rules)
            members.append(nodes[:count].copy())
    return start, members


def _as_trees(binning: Binning, start: Floats, members: list[Nodes]) -> Trees:
    sizes = np.array([len(member) for member in members])
    # As bytes, because NumPy would compare the fields of every pair of record arrays.
    found = np.frombuffer(b"".join(map(bytes, members)), members[0].dtype)
    is_leaf = found["is_leaf"].astype(bool)
    if not np.abs(found["value"][is_leaf]).max() < 1e30:
        raise Refused(DIVERGED, field="params")
    outputs = np.repeat(np.arange(len(sizes)) % len(start), sizes).astype(np.int32)
    leaves = Sparse(np.append(0, is_leaf.cumsum()), outputs[is_leaf], found["value"][is_leaf])
    roots, slots = sizes.cumsum() - sizes, found["feature_idx"]
    gap_goes_left = found["missing_go_to_left"] | binning.scarce[slots]
    splits = slots, binning.thresholds(slots, found["num_threshold"]), gap_goes_left
    nodes = packed(np.repeat(roots, sizes), 0, is_leaf, *splits, found["left"], found["right"])
    return Trees(roots, nodes, leaves, start)


def _losses_by_round(lesson: Lesson, trees: Trees) -> list[float]:
    """On a sample of the rows that were fitted."""
    chosen = sample(np.flatnonzero(~lesson.aside), _LOSS_ROWS)
    matrix, labels = lesson.matrix(lesson.rows[chosen]), lesson.labels[chosen]
    weights = None if lesson.weights is None else lesson.weights[chosen]
    scores, zeros = np.tile(trees.start, (len(chosen), 1)), np.zeros_like(trees.start)
    losses = []
    for roots in trees.roots.reshape(-1, len(trees.start)):
        scores += trees.add_up(matrix, roots, zeros)
        losses.append(_loss(lesson.classes, scores, labels, weights))
    return losses


def _loss(classes: int, scores: Floats, labels: NDArray[Any], weights: Floats | None) -> float:
    """Log loss, or half the squared error."""
    if not classes:
        each = (scores[:, 0] - labels) ** 2 / 2
    elif classes == 2:
        each = np.logaddexp(0, np.where(labels, -scores[:, 0], scores[:, 0]))
    else:
        each = -special.log_softmax(scores, axis=1)[np.arange(len(labels)), labels]
    return float(np.average(each, weights=weights))
