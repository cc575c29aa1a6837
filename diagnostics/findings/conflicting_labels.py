"""Rows that no model can tell apart, labelled differently."""

from collections.abc import Iterator

import numpy as np

from diagnostics.finding import Finding, Severity
from diagnostics.findings.evidence import Evidence
from diagnostics.phrases import counted
from diagnostics.splitting.cells import crossed, firsts, numbered
from diagnostics.splitting.copies import equal_rows

SERIOUS = 0.01


def conflicting_labels(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.inputs:
        return
    rows = np.sort(evidence.visible)
    units = numbered(evidence.split.units[rows])
    grouped = evidence.split.plan.group is not None
    images = any(column.type == "image" for column in evidence.inputs)
    # Without groups, the units of a set of images are its near-identical pictures.
    sets = units if images and not grouped else equal_rows(evidence.table, evidence.inputs, rows)
    answers = crossed(sets, numbered(evidence.labels[rows]))
    set_of_answer = sets[firsts(answers)]
    torn = (np.bincount(set_of_answer) > 1)[sets]
    if not torn.any():
        return
    message = (
        f"{torn.sum():,} of the {counted(len(rows))} checked have the same inputs as a row with "
        f"another “{evidence.target.column}”. "
    )
    if evidence.target.classes:
        best = np.zeros(sets.max() + 1, np.int64)
        np.maximum.at(best, set_of_answer, np.bincount(answers))
        message += f"Any model must get at least {len(rows) - best.sum():,} of them wrong. "
    copies = torn & (np.bincount(crossed(sets, units))[crossed(sets, units)] > 1)
    if not grouped and copies.sum() >= torn.sum() / 2:
        message += "If they are copies of one example, as they seem, some labels are wrong."
        severity: Severity = "warning" if torn.mean() >= SERIOUS else "note"
    else:
        message += "Either some labels are wrong, or these columns do not settle the answer."
        severity = "note"
    yield Finding("conflicting-labels", (evidence.target.column,), message, severity=severity)
