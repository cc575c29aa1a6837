"""Metrics of how well probabilities order the rows: ROC AUC and average precision.

Each is a mean, over the positive rows, of a credit that depends on all the other rows. To resample
it without sorting again, every row also carries its first-order pull on the others' credit.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diagnostics.goal import Metric
from diagnostics.metrics.rows import LUMPS, Floats, Rows, Sums, Undefined, shares_of_a_row


@dataclass(frozen=True)
class Ordering:
    """The weight of positive and negative rows at each distinct score, highest score first."""

    level_of_row: NDArray[np.intp]
    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, scores: Floats, positive: NDArray[np.bool_], weights: Floats) -> "Ordering":
        _, level = np.unique(-scores, return_inverse=True)
        positives, negatives = (
            np.bincount(level, weights * side).astype(float) for side in (positive, ~positive)
        )
        return cls(level, positives, negatives)

    @property
    def precision(self) -> Floats:
        return np.cumsum(self.positives) / np.cumsum(self.positives + self.negatives)


def ordering_sums(metric: Metric, rows: Rows) -> Sums:
    ranked = _each_label(metric, rows) if rows.has_several_labels else _each_class(metric, rows)
    credit = _auc_credit if metric.name == "roc_auc" else _precision_credit
    sums = np.stack(
        [credit(it, it.known_probabilities()[:, at], it.actual == at) for it, at in ranked], 2
    )

    def error(totals: Floats) -> Floats:
        earned, positives, pull = np.split(totals, 3, axis=-1)
        return np.asarray(1 - (earned / positives + pull).mean(axis=-1))

    shares = shares_of_a_row(sums[:, 1].sum(axis=0))
    right, wrong = (np.outer([credit, 1, 0], shares).ravel() for credit in (1, 0))
    return Sums(sums.reshape(LUMPS, -1), error, right, wrong)


def _each_class(metric: Metric, rows: Rows) -> list[tuple[Rows, int]]:
    """The rows to rank, and the class that should come first, for each term of the average."""
    rows.known_probabilities()
    present = np.unique(rows.actual).astype(np.intp).tolist()
    if len(present) < 2:
        raise Undefined(f"every row is “{rows.classes[present[0]]}”")
    if metric.positive is not None:
        if rows.classes.index(metric.positive) not in present:
            raise Undefined(f"no row is “{metric.positive}”")
        present = [rows.classes.index(metric.positive)]
    return [(rows, at) for at in present]


def _each_label(metric: Metric, rows: Rows) -> list[tuple[Rows, int]]:
    each = (rows.only(at) for at, it in enumerate(rows.classes) if metric.positive in (None, it))
    if ranked := [(it, 1) for it in each if 0 < it.actual.sum() < len(it)]:
        return ranked
    raise Undefined("no label that it scores has both a yes and a no")


def _auc_credit(rows: Rows, scores: Floats, positive: NDArray[np.bool_]) -> Floats:
    # AUC is the same seen from either side, and the smaller side holds the uncertainty.
    if positive.mean() > 0.5:
        scores, positive = -scores, ~positive
    order = Ordering.of(scores, positive, rows.weights)
    positives, negatives = order.positives.sum(), order.negatives.sum()
    beats = 1 - (np.cumsum(order.negatives) - order.negatives / 2) / negatives
    beaten = (np.cumsum(order.positives) - order.positives / 2) / positives
    pull = (beaten - order.positives @ beats / positives) / negatives
    at = order.level_of_row
    return rows.by_lump(beats[at] * positive, positive, pull[at] * ~positive)


def _precision_credit(rows: Rows, scores: Floats, positive: NDArray[np.bool_]) -> Floats:
    order = Ordering.of(scores, positive, rows.weights)
    precision, at = order.precision, order.level_of_row
    # A row is flagged at its own threshold and at every lower one, and moves precision at each.
    leverage = (
        order.positives / order.positives.sum() / np.cumsum(order.positives + order.negatives)
    )
    raises = np.cumsum((leverage * (1 - precision))[::-1])[::-1]
    lowers = np.cumsum((leverage * precision)[::-1])[::-1]
    return rows.by_lump(
        precision[at] * positive, positive, np.where(positive, raises[at], -lowers[at])
    )
