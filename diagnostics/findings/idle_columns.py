"""Columns that a model can learn nothing from."""

from collections.abc import Iterator

import numpy as np

from diagnostics.finding import DropColumns, Finding
from diagnostics.findings.evidence import Evidence
from diagnostics.phrases import counted, quoted


def constant_column(evidence: Evidence) -> Iterator[Finding]:
    train = evidence.split.positions("train")
    names = tuple(
        column.name
        for column in evidence.inputs
        # A few rows clear nearly every column, and only the rest are read in full.
        if all(
            len(np.unique(evidence.values(column, rows))) <= 1
            for rows in (train[:: len(train) // 50 + 1], train)
        )
    )
    if names:
        message = (
            f"Nothing can be learnt from {quoted(*names)}: "
            f"the value never changes in the {counted(len(train))} of train."
        )
        yield Finding("constant-column", names, message, DropColumns(names), "note")


def identifier_column(evidence: Evidence) -> Iterator[Finding]:
    in_use = (*evidence.target.columns, *evidence.split.plan.not_inputs)
    names = tuple(c.name for c in evidence.table.columns if c.type == "id" and c.name not in in_use)
    if names:
        message = (
            f"Every model leaves out {quoted(*names)}. Identifiers tell these "
            f"{counted(len(evidence.labels))} apart but say nothing about a new one."
        )
        yield Finding("identifier-column", names, message, severity="note")
