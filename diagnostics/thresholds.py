"""What a model's probabilities are worth: ROC, precision-recall and calibration points on dev."""

from dataclasses import dataclass

import numpy as np

from diagnostics.errors import Refused
from diagnostics.estimate import Estimate
from diagnostics.goal import Goal
from diagnostics.metrics.draws import wilson
from diagnostics.metrics.ordering import Ordering
from diagnostics.metrics.rows import Floats
from diagnostics.predictions import Outputs
from diagnostics.scoring import Scorer
from diagnostics.split import Split
from diagnostics.table import Table

POINTS = 200
BINS = 10


@dataclass(frozen=True)
class Cut:
    """What flagging every row with at least this probability gives. ROC starts at (0, 0)."""

    threshold: float
    false_alarm_rate: float
    recall: float
    precision: float


@dataclass(frozen=True)
class CalibrationBin:
    """Rows given about the same probability, and the share of them that really are positive."""

    predicted: float
    observed: Estimate
    n: int


@dataclass(frozen=True)
class ProbabilityCurves:
    positive: str
    # The share of dev rows that are positive: the precision of guessing.
    prevalence: float
    cuts: tuple[Cut, ...]
    calibration: tuple[CalibrationBin, ...]


def probability_curves(
    table: Table, goal: Goal, split: Split, outputs: Outputs, positive: str | None = None
) -> ProbabilityCurves | None:
    """One class against the rest. None without probabilities, or without rows on both sides."""
    rows = Scorer.of(table, goal, split, ("dev",)).rows(outputs.predictions, outputs.classes)
    if rows.probabilities is None:
        return None
    if positive is None:
        positive = goal.metric.positive or goal.target.classes[-1]
    if positive not in rows.classes:
        raise Refused(f"“{positive}” is not a class of “{goal.target.column}”.", field="positive")
    at = rows.classes.index(positive)
    if rows.has_several_labels:
        rows, at = rows.only(at), 1
    scores, actual = rows.known_probabilities()[:, at], rows.actual == at
    if actual.all() or not actual.any():
        return None
    order = Ordering.of(scores, actual, np.ones(len(rows)))
    recall = np.cumsum(order.positives) / actual.sum()
    alarms = np.cumsum(order.negatives) / (~actual).sum()
    columns = np.column_stack([np.unique(scores)[::-1], alarms, recall, order.precision])
    if len(columns) > POINTS:
        # Evenly along the curve, so that its steep start keeps its detail.
        kept = np.searchsorted(recall + alarms, np.linspace(0, 2, POINTS))
        columns = columns[np.unique(kept.clip(max=len(columns) - 1))]
    cuts = tuple(Cut(*row) for row in columns.tolist())
    return ProbabilityCurves(
        positive, float(actual.mean()), cuts, _calibration(scores, actual * 1.0)
    )


def _calibration(scores: Floats, actual: Floats) -> tuple[CalibrationBin, ...]:
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], scores)
    masks = (bins == number for number in np.unique(bins))
    return tuple(
        CalibrationBin(
            float(scores[mask].mean()), wilson(int(actual[mask].sum()), n := int(mask.sum())), n
        )
        for mask in masks
    )
