"""One column that gives the answer away.

Predicting well is not enough: petal width nearly settles an iris's species, honestly. A column
is a leak when it is the label in another form, or when it is almost perfect while all the other
columns together, though useful, come nowhere near.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.finding import DropColumns, Finding, Severity
from diagnostics.findings.evidence import Evidence
from diagnostics.findings.neighbours import Outcome
from diagnostics.findings.other_columns import left_by_others
from diagnostics.phrases import counted
from diagnostics.splitting.cells import Floats, Mask, firsts, numbered

FEWEST = 12
FEW_LEVELS = 20
# Shares left unexplained, on the scale of `Outcome`.
EXACT = 1e-4
NEARLY_EXACT = 1e-3
SUSPECT = 0.02
SUSPECT_CODE = 0.1
MOST_SUSPECTS = 2


def leak_alone(evidence: Evidence) -> Iterator[Finding]:
    outcome = evidence.outcome(evidence.sample)
    if outcome.weight < FEWEST:
        return
    certain, suspects = [], {}
    for column in evidence.inputs:
        values = evidence.values(column, evidence.sample)
        how = _told_by_gaps(evidence, outcome, values)
        if how is None and column.type not in ("text", "image"):
            left = outcome.left_by(values)
            how = _restated(evidence, outcome, column, values, left)
            if how is None and _is_suspect(outcome, column, values, left):
                suspects[column.name] = left
        if how is not None:
            certain.append(column.name)
            yield _leak(evidence, column.name, how, "fault")
    # Many near-perfect columns mean that the problem is easy.
    if len(suspects) > MOST_SUSPECTS:
        return
    for name, left in suspects.items():
        if outcome.is_class and _scatters_like_the_rest(evidence, outcome, name):
            continue
        others = left_by_others(evidence, [name, *certain])
        exact = not outcome.is_class and left <= NEARLY_EXACT
        far_behind = others >= max(0.1, 4 * left) and len(evidence.inputs) - len(certain) > 2
        if outcome.shows_a_link(others, 0.05) and others > 4 * left and (exact or far_behind):
            how = (
                f"alone explains {1 - left:.1%} of “{evidence.target.column}”, where a simple "
                f"model of all the other columns explains {1 - others:.0%}"
            )
            yield _leak(evidence, name, how, "warning")


def _leak(evidence: Evidence, name: str, how: str, severity: Severity) -> Finding:
    message = (
        f"“{name}” {how} (checked on {counted(len(evidence.sample))}). Unless it is known at the "
        "moment of prediction, scores that use it will not hold in real use."
    )
    return Finding("target-leak", (name,), message, DropColumns((name,)), severity)


def _told_by_gaps(evidence: Evidence, outcome: Outcome, values: Floats) -> str | None:
    """A cell that is filled in, or left blank, only once the class is known."""
    blank = np.isnan(values)
    if not outcome.is_class or not blank.any():
        return None
    for state, rows in (("filled in", ~blank), ("blank", blank)):
        if marked := _marks_a_class(evidence, outcome, rows):
            return f"is {state} {marked}"
    return None


def _marks_a_class(evidence: Evidence, outcome: Outcome, rows: Mask) -> str | None:
    if rows.sum() < FEWEST or (~rows).sum() < FEWEST:
        return None
    label = np.bincount(outcome.values[rows].astype(np.int64)).argmax()
    members = outcome.values == label
    inside, outside = rows[members].mean(), rows[~members].mean()
    strays, missed = (rows & ~members).sum(), (members & ~rows).sum()
    both_ways = strays + missed <= 0.1 * min(members.sum(), (~members).sum())
    # One way is enough if so many rows could not all be of this class by chance.
    expected = rows.sum() * (~members).mean()
    one_way = expected >= 25 and strays <= 0.005 * expected
    if inside < 0.5 or not (both_ways or one_way):
        return None
    name = evidence.target.classes[label]
    return f"for {inside:.0%} of “{name}” rows and {outside:.0%} of the others"


def _restated(
    evidence: Evidence, outcome: Outcome, column: Column, values: Floats, left: float
) -> str | None:
    """The label itself, renamed, rescaled or barely disturbed."""
    target = evidence.target.column
    if not outcome.is_class:
        known = ~np.isnan(values)
        if not known.all() and known.sum() >= 2 * FEWEST and column.type == "number":
            left = evidence.outcome(evidence.sample[known]).left_by(values[known])
        return f"settles the value of “{target}” on its own" if left <= EXACT else None
    if left > SUSPECT:
        return None
    classes = len(np.unique(outcome.values))
    if numbered(values).max() < 2 * classes:
        return f"is “{target}” under other names: its value tells the class"
    if column.type != "number":
        return None
    by_class = pd.Series(values).groupby(outcome.values)
    spreads, gap = by_class.std(), by_class.mean().sort_values().diff().min()
    if classes == 2 and (spreads == 0).any():
        constant = int(spreads.argmin())
        name = evidence.target.classes[int(spreads.index[constant])]
        return f"is {by_class.mean().iloc[constant]:g} for “{name}” rows, and hardly ever otherwise"
    if 25 * spreads.max() < gap:
        return f"is “{target}” as a number: each class sits at a value of its own"
    return None


def _is_suspect(outcome: Outcome, column: Column, values: Floats, left: float) -> bool:
    if column.type in ("category", "boolean") or column.distinct <= FEW_LEVELS:
        return left <= (SUSPECT_CODE if outcome.is_class else SUSPECT)
    if left > SUSPECT:
        return False
    # A patient's weight, repeated on all their rows, tells who they are and nothing more.
    once = firsts(numbered(values))
    return Outcome(outcome.values[once], is_class=outcome.is_class).left_by(values[once]) < 0.25


def _scatters_like_the_rest(evidence: Evidence, outcome: Outcome, name: str) -> bool:
    """Coordinates of one cloud of points scatter alike within a class. A leak is a stranger."""
    numbers = [column for column in evidence.inputs if column.type == "number"]
    cells = pd.DataFrame({c.name: evidence.values(c, evidence.sample) for c in numbers})
    if name not in cells:
        return False
    scatter = cells.groupby(outcome.values).std().median()
    return bool((scatter.drop(name) / scatter[name]).between(2 / 3, 3 / 2).mean() > 0.5)
