"""Metrics that average a loss over rows."""

import math
from collections.abc import Callable

import numpy as np

from diagnostics.goal import Metric
from diagnostics.metrics.rows import Floats, Rows, Sums, Undefined


def row_losses(metric: Metric, rows: Rows) -> Floats:
    """What each row adds to the error. For a metric that is no average, whether it is wrong."""
    if metric.name == "log_loss":
        truths = rows.known_probabilities()[np.arange(len(rows)), rows.actual.astype(np.intp)]
        return -np.log(np.maximum(truths, np.finfo(np.float64).eps))
    if not rows.classes:
        assert rows.predicted is not None
        misses = np.abs(rows.predicted - rows.actual)
        return misses if metric.name == "mae" else misses**2
    prices, actual = _prices(metric, rows.classes), rows.actual.astype(np.intp)
    if rows.predicted is None:
        return np.asarray(prices.mean(axis=1)[actual])
    return prices[actual, rows.predicted.astype(np.intp)]


def loss_sums(metric: Metric, rows: Rows) -> Sums:
    losses = row_losses(metric, rows)
    if metric.name == "r2":
        return _unexplained(rows, losses)
    finish: Callable[[Floats], Floats] = np.sqrt if metric.name == "rmse" else np.asarray
    is_cost = metric.name == "cost"
    worst = _prices(metric, rows.classes).max() if is_cost else losses.max()
    return Sums(
        rows.by_lump(losses, 1.0),
        lambda totals: finish(totals[..., 0] / totals[..., 1]),
        right=np.array([0.0, 1]),
        wrong=np.array([worst, 1]),
        stepwise=is_cost,
        ceiling=math.inf,
    )


def _unexplained(rows: Rows, squares: Floats) -> Sums:
    if np.ptp(rows.actual) == 0:
        raise Undefined("every row has the same value")
    # Centred first, so that a large mean does not swallow the digits of a small spread.
    centred = rows.actual - np.average(rows.actual, weights=rows.weights)

    def error(totals: Floats) -> Floats:
        missed, count, first, second = np.moveaxis(totals, -1, 0)
        return np.asarray(missed / (second - first**2 / count))

    spread = centred**2
    return Sums(
        rows.by_lump(squares, 1.0, centred, spread),
        error,
        right=np.array([0.0, 1, 0, spread.max()]),
        wrong=np.array([squares.max(), 1, 0, spread[squares.argmax()]]),
        stepwise=False,
        ceiling=math.inf,
    )


def _prices(metric: Metric, classes: tuple[str, ...]) -> Floats:
    prices = 1 - np.eye(len(classes))
    for mistake in metric.costs:
        prices[classes.index(mistake.actual), classes.index(mistake.predicted)] = mistake.cost
    return prices
