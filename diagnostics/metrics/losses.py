"""Metrics that average a loss over rows."""

import math
from collections.abc import Callable

import numpy as np

from diagnostics.goal import Metric
from diagnostics.metrics.labelwise import label_log_loss
from diagnostics.metrics.rows import Floats, Rows, Sums, Undefined

# Losses have long tails: a sample that happens to look good has not yet met the worst.
UNSEEN = 2


def row_losses(metric: Metric, rows: Rows) -> Floats:
    """What each row adds to the error. For a metric that is no average, whether it is wrong."""
    if rows.has_several_labels:
        return rows.wrong.astype(np.float64)
    if metric.name == "log_loss":
        truths = rows.known_probabilities()[np.arange(len(rows)), rows.actual.astype(np.intp)]
        return -np.log(np.maximum(truths, np.finfo(np.float64).eps))
    if not rows.classes:
        assert rows.predicted is not None
        misses = np.abs(rows.predicted - rows.actual)
        return misses if metric.name in ("mae", "loss") else misses**2
    prices, actual = _prices(metric, rows.classes), rows.actual.astype(np.intp)
    if rows.predicted is None:
        return np.asarray(prices.mean(axis=1)[actual])
    return prices[actual, rows.predicted.astype(np.intp)]


def loss_sums(metric: Metric, rows: Rows) -> Sums:
    if rows.has_several_labels:
        return label_log_loss(rows, UNSEEN)
    losses = row_losses(metric, rows)
    if metric.name == "r2":
        return _unexplained(rows, losses)
    finish: Callable[[Floats], Floats] = np.sqrt if metric.name == "rmse" else np.asarray
    is_cost = metric.name == "cost"
    worst = _prices(metric, rows.classes).max() if is_cost else UNSEEN * losses.max()
    together = 1.0 if is_cost else _bad_together(rows, losses)
    return Sums(
        rows.by_lump(losses, 1.0),
        lambda totals: finish(totals[..., 0] / totals[..., 1]),
        right=together * np.array([0.0, 1]),
        wrong=together * np.array([worst, 1]),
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

    spread, together = centred**2, _bad_together(rows, squares)
    return Sums(
        rows.by_lump(squares, 1.0, centred, spread),
        error,
        right=together * np.array([0.0, 1, 0, spread.max()]),
        wrong=together * np.array([squares.max(), 1, 0, spread[squares.argmax()]]),
        stepwise=False,
        ceiling=math.inf,
    )


def _bad_together(rows: Rows, losses: Floats) -> float:
    """The worst row's whole unit, counted in rows as bad as it: what one more unit might bring."""
    worst = losses.argmax()
    in_unit = losses[rows.units == rows.units[worst]].sum()
    return float(in_unit / losses[worst]) if losses[worst] else 1.0


def _prices(metric: Metric, classes: tuple[str, ...]) -> Floats:
    prices = 1 - np.eye(len(classes))
    for mistake in metric.costs:
        prices[classes.index(mistake.actual), classes.index(mistake.predicted)] = mistake.cost
    return prices
