"""Rows that follow time, in a split that lets the model train on dev's future."""

from collections.abc import Iterator

import numpy as np

from diagnostics.columns import Column
from diagnostics.finding import Finding, SplitByTime
from diagnostics.findings.evidence import SAMPLE, Evidence
from diagnostics.findings.names import words_in
from diagnostics.phrases import counted
from diagnostics.splitting.cells import Floats, quantities

CLOCKS = {"time", "timestamp", "ts", "date", "datetime", "year", "month", "week", "day", "period"}
BIRTHDAYS = {"birth", "born", "dob", "birthday", "birthdate"}
FEWEST_MOMENTS = 5


def time_order(evidence: Evidence) -> Iterator[Finding]:
    if evidence.split.plan.time is not None:
        return
    clocks = sorted(filter(_may_be_a_clock, evidence.inputs), key=lambda c: c.type != "date")
    found = [finding for column in clocks if (finding := _examine(evidence, column))]
    yield from sorted(found, key=lambda finding: finding.severity == "note")[:1]


def _may_be_a_clock(column: Column) -> bool:
    words = words_in(column.name)
    timed = column.type == "date" or (column.type == "number" and bool(words & CLOCKS))
    return timed and column.distinct >= FEWEST_MOMENTS and not words & BIRTHDAYS


def _examine(evidence: Evidence, column: Column) -> Finding | None:
    times = quantities(evidence.table.frame[column.name])
    # A number named “time” may be a duration, so only the order of the file can vouch for it.
    in_order = _in_order(times, 0.9 if column.type == "date" else 0.999)
    train, dev = (times[evidence.split.positions(part)] for part in ("train", "dev"))
    if not (len(train) and len(dev)):  # One of several labels may be known on one side only.
        return None
    early = float((dev < np.fmax.reduce(train)).mean())
    if early < 0.2 or not (in_order or column.type == "date"):
        return None
    rows = evidence.visible[~np.isnan(times[evidence.visible])][: 4 * SAMPLE]
    outcome = evidence.outcome(rows)
    left = outcome.left_by(times[rows])
    drifts = outcome.shows_a_link(left, 0.05)
    if not (drifts or in_order):
        return None
    facts = [f"The rows are in order of “{column.name}”."] if in_order else []
    if drifts:
        facts.append(
            f"Rows close in “{column.name}” are alike: a neighbour explains {1 - left:.0%} of "
            f"“{evidence.target.column}” (checked on {counted(len(rows))})."
        )
    facts.append(
        f"Of {len(dev):,} dev rows, {early:.0%} are older than the newest training row. "
        "If the model is to predict the future, hold out the latest rows instead."
    )
    remedy = SplitByTime(column.name)
    return Finding(
        "time-order", (column.name,), " ".join(facts), remedy, "warning" if drifts else "note"
    )


def _in_order(times: Floats, share: float) -> bool:
    steps = np.diff(times[~np.isnan(times)])
    forward, backward = (steps > 0).sum(), (steps < 0).sum()
    return bool(max(forward, backward) >= share * (forward + backward))
