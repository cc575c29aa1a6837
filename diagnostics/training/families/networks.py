from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor

from diagnostics.errors import Refused
from diagnostics.predictor.network import Network
from diagnostics.training.families.lesson import Learnt, Lesson, Matrix, floats

DIVERGED = "Training blew up: the model's numbers grew without end. Try a lower learning rate."


def linear(lesson: Lesson) -> Learnt:
    if lesson.classes:
        estimator = LogisticRegression(**lesson.settings)
        estimator.fit(lesson.matrix(lesson.rows), lesson.labels, lesson.weights)
        converged = bool(estimator.n_iter_.max() < estimator.max_iter)
    else:
        # One-hot columns sum to a constant, so with no penalty at all there is no single answer.
        estimator = Ridge(alpha=max(lesson.settings["alpha"], 1e-8), tol=1e-8)
        estimator.fit(lesson.matrix(lesson.rows, dense_from=0.05), lesson.labels)
        converged = True
    weights, biases = np.atleast_2d(estimator.coef_).T, np.atleast_1d(estimator.intercept_)
    network = Network((floats(weights),), (floats(biases),))
    return Learnt(network, lesson.link, lesson.answers_of(estimator), converged)


def mlp(lesson: Lesson, kind: Callable[..., Any] | None = None) -> Learnt:
    kind = kind or (MLPClassifier if lesson.classes else MLPRegressor)
    # scikit-learn's own choice of rows to watch would part a group, or a copy from its original,
    # and could take all there is of a class. A quantity is watched by R², which needs two rows.
    estimator = kind(**lesson.settings | {"early_stopping": False})
    stopping = bool(lesson.aside.sum() >= 2)
    # A number would seed each call of `partial_fit` afresh, and shuffle every epoch alike.
    estimator.random_state = np.random.RandomState(lesson.seed)
    matrix = lesson.matrix(lesson.rows, dense_from=0.03)
    try:
        if stopping:
            _fit_watching(estimator, matrix, lesson)
        else:
            estimator.fit(matrix, lesson.labels, lesson.weights)
    except ValueError as error:
        if not any(word in str(error) for word in ("non-finite", "NaN", "infinity")):
            raise
        raise Refused(DIVERGED, field="params") from error
    if not estimator.loss_ < 1e30:
        raise Refused(DIVERGED, field="params")
    network = Network(
        tuple(map(floats, estimator.coefs_)),
        tuple(map(floats, estimator.intercepts_)),
        estimator.activation,
    )
    return Learnt(
        network,
        lesson.link,
        lesson.answers_of(estimator),
        converged=bool(estimator.n_iter_ < estimator.max_iter),
        early_stopping=stopping,
        losses=lambda: [float(loss) for loss in getattr(estimator, "loss_curve_", ())],
    )


def _fit_watching(estimator: Any, matrix: Matrix, lesson: Lesson) -> None:
    """scikit-learn's rule for stopping early, on the rows that the lesson sets aside."""
    fitted, watched = (
        (matrix[at], lesson.labels[at], None if lesson.weights is None else lesson.weights[at])
        for at in (np.flatnonzero(~lesson.aside), np.flatnonzero(lesson.aside))
    )
    classes = {"classes": np.arange(lesson.classes)} if lesson.classes else {}
    best, weights, waited = -np.inf, None, 0
    while waited <= estimator.n_iter_no_change:
        estimator.partial_fit(*fitted, **classes)
        score = estimator.score(*watched)
        waited = waited + 1 if score < best + estimator.tol else 0
        if weights is None or score > best:
            best, weights = score, deepcopy((estimator.coefs_, estimator.intercepts_))
        if len(estimator.loss_curve_) == estimator.max_iter:
            break
    assert weights is not None
    estimator.coefs_, estimator.intercepts_ = weights
    estimator.n_iter_ = len(estimator.loss_curve_)
