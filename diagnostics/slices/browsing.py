"""Choosing and ordering dev rows to look through. Unlike a sample, this gives no shares."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from diagnostics.labels.spelling import value_of
from diagnostics.metrics.rows import Floats, Rows
from diagnostics.slices.condition import Condition
from diagnostics.slices.matching import rows_meeting
from diagnostics.slices.weak import counts_as_error
from diagnostics.table import Table
from diagnostics.tallying.population import Ints

Show = Literal["errors", "correct", "all"]
Order = Literal["most", "least"]


@dataclass(frozen=True)
class Selection:
    show: Show = "errors"
    # By confidence, or for a quantity by the size of the miss.
    order: Order = "most"
    # Together, a cell of the confusion matrix. Among several labels, one that is a yes.
    actual: str = ""
    predicted: str = ""
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Selected:
    ids: Ints
    # The rows that meet the cell and the conditions, errors or not, and the errors among them.
    matching: int
    errors: int


def select(table: Table, rows: Rows, ids: Ints, selection: Selection, *, among: Ints) -> Selected:
    """`table` needs only the columns of the conditions. Only ids `among` these are counted."""
    keep, wrong = rows_meeting(table, ids, selection.conditions), counts_as_error(rows)
    keep &= np.isin(ids, among)
    for label, values in ((selection.actual, rows.actual), (selection.predicted, rows.predicted)):
        if label and values is not None:
            at = value_of(label, rows.classes)
            keep &= values[:, int(at)] == 1 if rows.has_several_labels else values == at
    shown = keep if selection.show == "all" else keep & (wrong == (selection.show == "errors"))
    strength = _strength(rows)[shown]
    order = np.argsort(-strength if selection.order == "most" else strength, kind="stable")
    return Selected(ids[shown][order], int(keep.sum()), int((keep & wrong).sum()))


def _strength(rows: Rows) -> Floats:
    assert rows.predicted is not None
    if not rows.classes:
        return np.abs(rows.predicted - rows.actual)
    if rows.probabilities is None:
        return np.zeros(len(rows))
    if rows.has_several_labels:
        # A wrong row is as sure as its surest mistake, and a right one as its least sure answer.
        sure = np.where(rows.predicted == 1, rows.probabilities, 1 - rows.probabilities)
        mistakes = sure * (rows.known & (rows.actual != rows.predicted))
        return np.asarray(np.where(rows.wrong, mistakes.max(axis=1), sure.min(axis=1)))
    return rows.probabilities[np.arange(len(rows)), rows.predicted.astype(np.intp)]
