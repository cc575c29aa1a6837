"""Sums for rows that have several yes/no labels. A missing label adds nothing to any of them.

Every sum is by row, so an interval resamples rows, with all their labels, and not single answers.
"""

import numpy as np

from diagnostics.goal import Metric
from diagnostics.metrics.rows import Floats, Rows, Sums


def label_counts(metric: Metric, rows: Rows) -> Floats:
    """Hits, actual and predicted, with the shape (lump, 3, label). Accuracy has one "label"."""
    known, yes = rows.known, rows.actual == 1
    if metric.name in ("accuracy", "label_accuracy"):
        if metric.name == "accuracy":
            asked = np.ones(len(rows))
            right = 0.5 ** known.sum(axis=1) if rows.predicted is None else ~rows.wrong
        else:
            asked = known.sum(axis=1).astype(np.float64)
            right = asked / 2 if rows.predicted is None else (rows.actual == rows.predicted).sum(1)
        return rows.by_lump(np.asarray(right, np.float64), asked, asked)[:, :, None]
    flagged = known * (0.5 if rows.predicted is None else rows.predicted == 1)
    return np.stack([rows.by_lump(*cells.T) for cells in (flagged * yes, yes, flagged)], axis=1)


def label_log_loss(rows: Rows, unseen: float) -> Sums:
    """The mean over every known label. `unseen` is how much worse one more row might be."""
    chances, known = rows.known_probabilities(), rows.known
    truths = np.where(rows.actual == 1, chances, 1 - chances).clip(np.finfo(np.float64).eps)
    losses, asked = -(np.log(truths) * known).sum(axis=1), known.sum(axis=1).astype(np.float64)
    return Sums(
        rows.by_lump(losses, asked),
        lambda totals: np.asarray(totals[..., 0] / totals[..., 1]),
        right=np.array([0.0, asked.mean()]),
        wrong=np.array([unseen * losses.max(), asked.mean()]),
        stepwise=False,
        ceiling=np.inf,
    )
