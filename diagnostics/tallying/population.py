"""All the errors of one part, in an order whose every beginning is a random sample of them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from diagnostics.goal import Metric
from diagnostics.metrics.losses import row_losses
from diagnostics.metrics.measuring import error_of
from diagnostics.metrics.rows import Floats, Rows, Undefined

Ints = NDArray[np.int64]

# With more, a sample of a hundred would leave some of them unseen.
MOST_STRATA = 30
_ERROR_RATE = Metric("accuracy")


@dataclass(frozen=True)
class Population:
    """`ids`, `mass`, `strata` and `priority` have one entry for each error, in the order drawn."""

    # The goal's metric, or the error rate where correcting a row says too little.
    metric: Metric
    ids: Ints
    # The errors, and after them the rows that are right.
    rows: Rows
    # How much of the whole error each is: its weight, and for a quantity that times its loss.
    mass: Floats
    strata: Ints
    # For a quantity: the mass divided by a uniform random number. It descends.
    priority: Floats | None

    def __len__(self) -> int:
        return len(self.ids)

    def error_after(self, fixed: Floats | float) -> float:
        """The metric's error once `fixed`, a share from 0 to 1 of each error, is put right."""
        rows, count = self.rows, len(self)
        assert rows.predicted is not None
        moved = rows.weights[:count] * fixed
        corrected = replace(
            _take(rows, np.concatenate([np.arange(len(rows)), np.arange(count)])),
            predicted=np.concatenate([rows.predicted, rows.actual[:count]]),
            weights=np.concatenate([rows.weights[:count] - moved, rows.weights[count:], moved]),
        )
        try:
            return error_of(self.metric, corrected)
        except Undefined:
            # Precision, once every flag is withdrawn. They were all wrong, so nothing is gained.
            return error_of(self.metric, rows)


def population_of(metric: Metric, rows: Rows, ids: Ints, seed: int) -> Population:
    """`ids` name the rows."""
    metric = _countable(metric, rows)
    if metric == _ERROR_RATE:
        rows = replace(rows, weights=np.ones(len(rows)))
    rows, random = replace(rows, probabilities=None), np.random.default_rng(seed)
    mass = rows.weights * (row_losses(_ERROR_RATE if rows.classes else metric, rows))
    wrong = np.flatnonzero(mass > 0)
    strata, priority = _strata(metric, _take(rows, wrong)), None
    if rows.classes:
        order = _interleave(strata, random)
    else:
        # Priority sampling: a row's chance is in proportion to its loss, until it is certain.
        priority = mass[wrong] / (1 - random.random(len(wrong)))
        order = np.argsort(-priority)
        priority = priority[order]
    wrong, right = wrong[order], np.flatnonzero(mass <= 0)
    kept = _take(rows, np.concatenate([wrong, right]))
    return Population(metric, ids[wrong], kept, mass[wrong], strata[order], priority)


def _countable(metric: Metric, rows: Rows) -> Metric:
    """Nobody can say what probability a fixed model would give, only that it would be right."""
    if metric.kind.needs_probabilities:
        return _ERROR_RATE
    try:
        error_of(metric, rows)
    except Undefined:
        return _ERROR_RATE if rows.classes else Metric("rmse")
    return metric


def _strata(metric: Metric, errors: Rows) -> Ints:
    """Numbers for the sets of errors that the metric treats alike."""
    assert errors.predicted is not None
    ways: list[list[NDArray[np.generic]]] = [[errors.actual, errors.predicted], [errors.actual]]
    if errors.has_several_labels and metric.name != "accuracy":
        # Putting a row right is worth more the more of its labels are wrong.
        scored = [metric.positive in (None, name) for name in errors.classes]
        missed, raised = (
            ((errors.actual - errors.predicted) == it) @ np.array(scored, int) for it in (1, -1)
        )
        ways = [[missed, raised], [missed + raised]]
    elif not errors.classes or metric.name == "accuracy" or metric.average == "micro":
        ways = [[]]
    elif metric.positive is not None:
        positive = errors.classes.index(metric.positive)
        ways = [[errors.actual == positive, errors.predicted == positive]]
    elif metric.name == "cost":
        ways[1] = [row_losses(metric, errors)]
    groups = errors.groups if metric.group else np.zeros(len(errors))
    for keys in ways:
        _, strata, sizes = np.unique(
            np.column_stack([groups, *keys]), axis=0, return_inverse=True, return_counts=True
        )
        if len(sizes) <= MOST_STRATA:
            break
    by_size = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.asarray(np.minimum(by_size, MOST_STRATA - 1)[strata.ravel()], np.int64)


def _interleave(strata: Ints, random: np.random.Generator) -> NDArray[np.intp]:
    """Half the places go to the strata by size and half evenly, so a rare class is seen too."""
    sizes, turn = np.bincount(strata), np.empty(len(strata))
    for stratum, size in enumerate(sizes):
        pace = size / len(strata) + 1 / len(sizes)
        turn[strata == stratum] = (random.permutation(size) + random.random()) / pace
    return np.argsort(turn)


def _take(rows: Rows, at: NDArray[np.intp]) -> Rows:
    return rows.where(at)  # type: ignore[arg-type]
