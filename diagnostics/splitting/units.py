"""The sets of rows that stay together: copies of one example, and the rows of one group."""

import numpy as np

from diagnostics.errors import Refused
from diagnostics.phrases import counted
from diagnostics.split import SplitPlan
from diagnostics.splitting.cells import Floats, Ints, firsts, input_columns, numbered
from diagnostics.splitting.copies import find_copies
from diagnostics.splitting.linking import linked
from diagnostics.table import Table
from diagnostics.target import Target


def find_units(
    table: Table, target: Target, plan: SplitPlan, labels: Floats
) -> tuple[Ints, list[str]]:
    """A number for each row, in order of appearance, and notes on what was decided."""
    classes = numbered(labels) if target.classes else np.zeros(len(labels), np.int64)
    copies, merely_equal = find_copies(table, input_columns(table, target, plan), classes)
    repeats, notes = len(copies) - copies.max() - 1, []
    if repeats and plan.split_column is not None:
        notes.append(f"The data holds copies of some examples ({counted(repeats, 'extra row')}).")
    elif repeats and plan.group is None:
        notes.append(f"Copies of one example stay on one side ({counted(repeats, 'extra row')}).")
    if merely_equal:
        notes.append(
            f"{'Apart from the copies, ' if notes else ''}{counted(merely_equal)} have the same "
            "inputs as another row, in patterns so common that new data will repeat them too. "
            "They count as separate examples."
        )
    if plan.group is not None:
        return _with_groups(table, plan.group, copies, notes), notes
    return copies, notes


def _with_groups(table: Table, name: str, copies: Ints, notes: list[str]) -> Ints:
    if table.column(name, field="group").distinct < 2:
        raise Refused(f"“{name}” has fewer than two groups, so it cannot be split.", field="group")
    cells, rows = table.frame[name], np.arange(len(copies))
    if blank := cells.isna().sum():
        notes.append(f"“{name}” is blank in {counted(blank)}; each counts as a group of its own.")
    groups = numbered(np.where(cells.isna(), -1 - rows, numbered(cells)))
    units = linked(groups.max() + 1, groups, groups[firsts(copies)[copies]])[groups]
    # Stock phrases that everybody uses would chain every group into one.
    if np.bincount(units).max() > max(len(rows) / 2, 2 * np.bincount(groups).max()):
        notes.append(
            f"Equal rows turn up in most groups of “{name}”, so they count as separate examples."
        )
        return groups
    return units
