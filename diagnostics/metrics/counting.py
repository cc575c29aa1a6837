"""Metrics of the confusion matrix: hits divided by some mix of actual and predicted rows."""

import numpy as np

from diagnostics.goal import Metric
from diagnostics.metrics.labelwise import label_counts
from diagnostics.metrics.rows import LUMPS, Floats, Rows, Sums, Undefined, shares_of_a_row


def counting_sums(metric: Metric, rows: Rows) -> Sums:
    counts = label_counts(metric, rows) if rows.has_several_labels else _counts(rows)
    of_hits, of_actual, of_predicted = mix = _denominator(metric)
    pooled = metric.name in ("accuracy", "label_accuracy") or metric.average == "micro"
    if pooled:
        counts = counts.sum(axis=2, keepdims=True)
    elif metric.positive is not None:
        counts = counts[:, :, [rows.classes.index(metric.positive)]]
        if of_actual and not counts[:, 1].any():
            raise Undefined(f"no row is “{metric.positive}”")
    sizes = np.asarray(mix) @ counts.sum(axis=0)
    if not sizes.any():
        if metric.positive is None:
            raise Undefined("there is no yes for it to count")
        raise Undefined(f"no row is predicted to be “{metric.positive}”")
    # A class with nothing to divide by is left out of the average, not counted as zero.
    counts, sizes = counts[:, :, sizes > 0], sizes[sizes > 0]

    def error(totals: Floats) -> Floats:
        hits, actual, predicted = np.split(totals, 3, axis=-1)
        scores = hits / (of_hits * hits + of_actual * actual + of_predicted * predicted)
        return np.asarray(1 - scores.mean(axis=-1))

    # A mistake is a miss or a false alarm, whichever the metric minds; pooled, it is both.
    minded = np.array([0, of_actual, of_predicted]) / (of_actual + of_predicted)
    mistake = np.array([0.0, 1, 1]) if pooled else minded
    shares = shares_of_a_row(sizes)
    return Sums(counts.reshape(LUMPS, -1), error, np.tile(shares, 3), np.kron(mistake, shares))


def _denominator(metric: Metric) -> tuple[float, float, float]:
    """How much of the hits, the actual rows and the predicted rows the hits are divided by."""
    if metric.name == "precision":
        return 0, 0, 1
    if metric.name == "jaccard":
        return -1, 1, 1
    if metric.name in ("f1", "fbeta"):
        of_predicted = 1 / (1 + metric.beta * metric.beta)
        return 0, 1 - of_predicted, of_predicted
    return 0, 1, 0


def _counts(rows: Rows) -> Floats:
    """Hits, actual rows and predicted rows, with the shape (lump, 3, class)."""
    classes = len(rows.classes)

    def count(codes: Floats, weights: Floats) -> Floats:
        cells = rows.lumps * classes + codes.astype(np.intp)
        return np.bincount(cells, weights, LUMPS * classes).reshape(LUMPS, classes).astype(float)

    actual = count(rows.actual, rows.weights)
    if rows.predicted is None:
        hits = actual / classes
        predicted = np.repeat(actual.mean(axis=1, keepdims=True), classes, axis=1)
    else:
        hits = count(rows.actual, rows.weights * (rows.actual == rows.predicted))
        predicted = count(rows.predicted, rows.weights)
    return np.stack([hits, actual, predicted], axis=1)
