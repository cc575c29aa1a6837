"""The weak slices of a run's dev rows, each with its ceiling."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from diagnostics.goal import Metric
from diagnostics.metrics.losses import row_losses
from diagnostics.metrics.rows import Floats, Rows
from diagnostics.report import Slice
from diagnostics.slices.condition import Condition, rule_of
from diagnostics.slices.matching import Cells, Mask, rows_meeting
from diagnostics.slices.search import FEWEST_ROWS, search
from diagnostics.table import Table
from diagnostics.tallying.population import population_of

MOST_COLUMNS = 1_000
MOST_CELLS = 10_000_000
MOST_ROWS = 50_000
# A quantity is never exactly right, so this share of rows, the furthest off, count as its errors.
FAR_OFF = 0.2


def weak_slices(
    table: Table, metric: Metric, rows: Rows, ids: NDArray[np.int64], skip: Collection[str | None]
) -> tuple[Slice, ...]:
    """Worst first. `ids` name the rows. Columns that the model does not read are searched too."""
    ids, rows = ids[rows.weights > 0], rows.where(rows.weights > 0)
    names = [
        column.name
        for column in table.columns
        if column.name not in skip and column.type not in ("id", "image")
    ]
    if len(ids) < 2 * FEWEST_ROWS or not names:
        return ()
    measure = _row_metric(metric, rows)
    losses, searched = row_losses(measure, rows), _at_most(MOST_ROWS, len(ids))
    at = np.searchsorted(table.frame.index.to_numpy(), ids[searched])
    chosen = _at_most(min(MOST_COLUMNS, MOST_CELLS // len(at)), len(names))
    columns = [Cells.of(table, names[it], at) for it in chosen]
    found = search(columns, counts_as_error(rows)[searched], rows.units[searched])
    if not found:
        return ()
    population = population_of(metric, rows, ids, seed=0)

    def describe(conditions: tuple[Condition, ...], inside: Mask) -> Slice:
        if len(searched) < len(ids):
            inside = rows_meeting(table, ids, conditions)
        return Slice(
            columns=tuple(dict.fromkeys(condition.column for condition in conditions)),
            rule=rule_of(conditions),
            n=int(inside.sum()),
            error=_error(measure, losses[inside]),
            elsewhere=_error(measure, losses[~inside]),
            metric=measure.name,
            ceiling=population.error_after(np.isin(population.ids, ids[inside]).astype(float)),
            ceiling_metric=population.metric.name,
            conditions=conditions,
        )

    slices = [describe(*it) for it in found]
    return tuple(sorted((it for it in slices if it.error > it.elsewhere), key=lambda it: -it.error))


def counts_as_error(rows: Rows) -> Mask:
    assert rows.predicted is not None
    if rows.classes or not len(rows):
        return rows.wrong
    misses = np.abs(rows.predicted - rows.actual)
    # The floor keeps the rounding errors of a perfect fit from forming a pattern.
    return np.asarray(misses > max(np.quantile(misses, 1 - FAR_OFF), 1e-9 * np.ptp(rows.actual)))


def _row_metric(metric: Metric, rows: Rows) -> Metric:
    """F1, AUC and R² mean little within a slice, where the labels may hardly vary."""
    if metric.name == "loss":
        return Metric("loss")
    return Metric("accuracy" if rows.classes else "mae" if metric.name == "mae" else "rmse")


def _error(metric: Metric, losses: Floats) -> float:
    return float(np.sqrt(losses.mean()) if metric.name == "rmse" else losses.mean())


def _at_most(most: int, count: int) -> NDArray[np.intp]:
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
