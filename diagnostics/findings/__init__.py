"""Checks on a split table and on a run's predictions. None of them reads a test label."""

from diagnostics.finding import Finding
from diagnostics.predictions import Outputs
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target


def check_data(table: Table, target: Target, split: Split) -> tuple[Finding, ...]:
    names = tuple(c.name for c in table.columns if c.type == "id" and c.name != target.column)
    message = "Identifiers are left out of every model."
    return (Finding("identifier-column", names, message, severity="note"),) if names else ()


def check_predictions(
    table: Table, target: Target, split: Split, outputs: Outputs
) -> tuple[Finding, ...]:
    return ()
