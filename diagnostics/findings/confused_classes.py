"""Faults in the labels that show in a run's confusion matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diagnostics.finding import Finding
from diagnostics.findings.evidence import Evidence
from diagnostics.phrases import counted, listed
from diagnostics.predictions import Baselines, Outputs, Predictions
from diagnostics.splitting.cells import Floats, Ints

FEWEST = 5
FEWEST_OF_A_NAME = 10
# A pair counts as one recognisable class when the model finds it this reliably.
RECOGNISED = 0.7


@dataclass(frozen=True)
class _Dev:
    """Classes are positions in the target's, whatever order the run used."""

    actual: Ints
    probabilities: Floats
    matrix: Ints


def swapped_classes(evidence: Evidence, outputs: Outputs) -> Iterator[Finding]:
    matrix, names = (
        _dev(evidence, outputs.classes, outputs.predictions).matrix,
        evidence.target.classes,
    )
    sizes, taken_for = matrix.sum(axis=1), matrix.argmax(axis=1)
    for first in np.flatnonzero(taken_for > np.arange(len(names))):
        # Each class is taken for the next, until the ring closes. It starts at its lowest.
        ring = [int(first)]
        while (following := int(taken_for[ring[-1]])) > first and following not in ring:
            ring.append(following)
        moved, rows = matrix[ring, taken_for[ring]], sizes[ring]
        if following != first or rows.min() < FEWEST or (moved < 0.6 * rows).any():
            continue
        # Clearly more than half, which two classes that look alike would not reach.
        if moved.sum() - rows.sum() / 2 < 1.5 * np.sqrt(rows.sum()):
            continue
        clauses = [
            f"{matrix[at, taken_for[at]]:,} of {sizes[at]:,} “{names[at]}” rows for "
            f"“{names[taken_for[at]]}”"
            for at in ring
        ]
        message = (
            f"In dev, the model takes {listed(clauses)}. "
            "Their names were probably exchanged in one part of the data."
        )
        yield Finding("swapped-classes", (evidence.target.column,), message, severity="fault")


def duplicate_classes(
    evidence: Evidence, outputs: Outputs, baselines: Baselines | None
) -> Iterator[Finding]:
    dev, names = _dev(evidence, outputs.classes, outputs.predictions), evidence.target.classes
    sizes, right = dev.matrix.sum(axis=1), dev.matrix.diagonal()
    mixed, together = dev.matrix + dev.matrix.T, sizes[:, None] + sizes
    found = right[:, None] + right + mixed
    claimed = dev.matrix.sum(axis=0)[:, None] + dev.matrix.sum(axis=0)
    others = len(dev.actual) - together
    smaller = np.minimum(sizes[:, None], sizes)
    # The model finds the pair and keeps other classes out of it, yet mixes up its two names.
    candidates = (
        (smaller >= FEWEST_OF_A_NAME)
        & (others >= FEWEST_OF_A_NAME)
        & (right[:, None] + dev.matrix >= RECOGNISED * sizes[:, None])
        & (right + dev.matrix.T >= RECOGNISED * sizes)
        & (claimed - found <= (1 - RECOGNISED) * np.minimum(claimed, others))
        & (mixed >= smaller / 2)
    )
    pairs, models = np.argwhere(np.triu(candidates, 1)), [dev]
    # A model that is too simple also merges classes, but then a baseline tells them apart.
    if len(pairs) and baselines is not None:
        models += [_dev(evidence, baselines.classes, it) for it in baselines.predictions.values()]
    for one, other in pairs:
        if any(_told_apart(model, one, other) for model in models):
            continue
        message = (
            f"Of the {counted(together[one, other])} of “{names[one]}” and “{names[other]}” in "
            f"dev, the model gives {found[one, other]:,} one of those two names, but picks between "
            "them no better than chance. If they mean the same thing, merge them."
        )
        yield Finding("duplicate-classes", (evidence.target.column,), message)


def _dev(evidence: Evidence, classes: tuple[str, ...], predictions: Predictions) -> _Dev:
    rows, count = evidence.split.positions("dev"), len(evidence.target.classes)
    said = predictions.of(evidence.split.ids[rows])
    # A class that the target no longer has goes to a spare column, which is then cut off.
    position = pd.Index(evidence.target.classes).get_indexer(pd.Index(classes)) % (count + 1)
    actual = evidence.labels[rows].astype(np.int64)
    predicted = position[said.values.astype(np.int64)]
    probabilities = np.zeros((len(rows), count + 1))
    if said.probabilities is None:
        probabilities[np.arange(len(rows)), predicted] = 1
    else:
        probabilities[:, position] = said.probabilities
    cells = np.bincount(actual * (count + 1) + predicted, minlength=count * (count + 1))
    return _Dev(actual, probabilities, cells.reshape(count, -1)[:, :count])


def _told_apart(dev: _Dev, one: int, other: int) -> bool:
    """Whether the AUC between the two is away from a half, by a Mann-Whitney test."""
    rows = np.isin(dev.actual, (one, other))
    first, second = dev.probabilities[rows][:, [one, other]].T + 1e-12
    ranks, is_one = pd.Series(first / second).rank().to_numpy(), dev.actual[rows] == one
    auc_above_half = (ranks[is_one].mean() - ranks[~is_one].mean()) / len(ranks)
    noise = np.sqrt((len(ranks) + 1) / (12 * is_one.sum() * (~is_one).sum()))
    return bool(abs(auc_above_half) > max(0.05, 3 * noise))
