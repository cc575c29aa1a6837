"""Classes with too few rows to learn or to score, and classes that accuracy would overlook."""

from collections.abc import Iterator

import numpy as np

from diagnostics.finding import Finding, UseMetric
from diagnostics.findings.evidence import Evidence
from diagnostics.goal_setting import RARE
from diagnostics.phrases import counted, listed
from diagnostics.split import Part
from diagnostics.splitting.cells import Ints

FEWEST_IN_TRAIN = 10
FEWEST_IN_DEV = 5


def rare_class(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.target.classes:
        return
    train, dev = _counts(evidence, "train"), _counts(evidence, "dev")
    rare = np.flatnonzero((train < FEWEST_IN_TRAIN) | (dev < FEWEST_IN_DEV))
    if not len(rare):
        return
    classes = [
        f"“{evidence.target.classes[at]}” ({train[at] or 'none'} in train, "
        f"{dev[at] or 'none'} in dev)"
        for at in sorted(rare, key=lambda at: train[at] + dev[at])
    ]
    message = (
        f"Of {counted(train.sum() + dev.sum())} in train and dev, too few are {listed(classes)}. "
        "A class so small can be neither learnt nor scored reliably: collect more of it, "
        "or merge it with another."
    )
    yield Finding("rare-class", (evidence.target.column,), message)


def imbalance(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.target.classes:
        return
    counts, names = _counts(evidence, "train", "train_dev", "dev"), evidence.target.classes
    shares = counts / counts.sum()
    if shares.min() >= RARE / len(shares):
        return
    message = (
        f"“{names[counts.argmin()]}” has {counts.min():,} of the {counted(counts.sum())} checked. "
        f"Always answering “{names[counts.argmax()]}” is right {shares.max():.1%} of the time, "
        "and accuracy hardly notices a model that never finds the small class."
    )
    remedy = UseMetric("f1" if len(names) == 2 else "balanced_accuracy")
    yield Finding("imbalance", (evidence.target.column,), message, remedy)


def _counts(evidence: Evidence, *parts: Part) -> Ints:
    labels = evidence.labels[evidence.split.positions(*parts)].astype(np.int64)
    return np.bincount(labels, minlength=len(evidence.target.classes))
