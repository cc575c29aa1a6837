"""How well the rest of a table predicts the label. It tells a leak from an easy problem."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from diagnostics.findings.evidence import Evidence
from diagnostics.splitting.cells import Floats, numbered, standardised

MOST_COLUMNS = 200
LEVELS = 10


def left_by_others(evidence: Evidence, without: Collection[str]) -> float:
    """What a linear model leaves unexplained on rows it did not see, on the scale of `Outcome`."""
    rows = evidence.sample
    outcome, features = evidence.outcome(rows), _features(evidence, without)
    if not features.size:
        return 1
    if outcome.is_class:
        wanted = np.eye(len(evidence.target.classes))[outcome.values.astype(np.int64)]
    else:
        wanted = outcome.values[:, None]
    wanted = wanted - wanted.mean(axis=0)
    strength = np.abs(features.T @ wanted).max(axis=1)
    features = features[:, np.argsort(-strength, kind="stable")[:MOST_COLUMNS]]
    scores, fold = np.empty_like(wanted), np.arange(len(rows)) % 4
    for held in (fold == number for number in range(4)):
        seen = features[~held]
        spread = seen.T @ seen + np.eye(seen.shape[1])
        scores[held] = features[held] @ np.linalg.solve(spread, seen.T @ wanted[~held])
    if wanted.shape[1] <= 2:
        return outcome.left_by(scores[:, -1])
    # The nearest class mean, because the largest score never picks a class that lies in between.
    means = pd.DataFrame(scores).groupby(outcome.values).mean().to_numpy()
    nearest = (2 * scores @ means.T - (means**2).sum(axis=1)).argmax(axis=1)
    return outcome.left_by(nearest.astype(np.float64))


def _features(evidence: Evidence, without: Collection[str]) -> Floats:
    features = [np.empty((len(evidence.sample), 0))]
    for column in evidence.inputs:
        if column.name in without or column.type in ("text", "image"):
            continue
        values = evidence.values(column, evidence.sample)
        if column.type in ("number", "date"):
            features.append(values[:, None])
        else:
            levels = numbered(values)
            commonest = np.argsort(-np.bincount(levels), kind="stable")[:LEVELS]
            features.append((levels[:, None] == commonest).astype(np.float64))
    return standardised(np.hstack(features))
