"""Puts accepted labels into a table that has just been read from its files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from diagnostics.table import Table


@dataclass(frozen=True)
class Fix:
    row: int
    column: str
    label: str
    # For a class, a row that has it. The fix copies that row's cell, and so still holds after
    # the class is renamed or merged, or the column is read as another type.
    like: int | None = None


def apply_fixes(table: Table, fixes: Sequence[Fix]) -> tuple[Table, int]:
    """All at once, so that two rows can swap labels. Also counts the fixes that found no place."""
    frame, columns, applied = table.frame.copy(deep=False), list(table.columns), 0
    for at, column in enumerate(columns):
        own = [fix for fix in fixes if fix.column == column.name and fix.row in frame.index]
        if not own:
            continue
        before = frame[column.name]
        after = before.copy()
        for fix in own:
            if fix.like is not None:
                cell = before.get(fix.like)
            else:
                cell = float(fix.label) if column.type == "number" else None
            if not pd.isna(cell):
                after.at[fix.row], applied = cell, applied + 1
        if column.type == "category":
            after = after.cat.remove_unused_categories()
        frame[column.name] = after
        columns[at] = replace(
            column,
            missing=int(after.isna().sum()),
            distinct=int(after.nunique()),
            mean=None if column.mean is None else float(after.mean()),
        )
    return Table(frame, tuple(columns)), len(fixes) - applied
