"""The target column of a table, as a task and as numbers."""

import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.table import Table
from diagnostics.target import Target, Task

# Whole numbers with at most this many values, such as marks out of ten, are classes.
FEW_VALUES = 15


def describe_target(table: Table, name: str, task: Task | None = None) -> Target:
    """Guess the task from the whole column, or check the one that was asked for."""
    column = table.column(name, field="target")
    if column.type in ("date", "image"):
        raise Refused(f"“{name}” holds {column.type}s, which cannot be predicted.", field="target")
    if column.distinct < 2:
        raise Refused(
            f"“{name}” has fewer than two different values, so there is nothing to predict.",
            field="target",
        )
    if task == "regression" or (task is None and _is_quantity(table, name)):
        if column.type != "number":
            raise Refused(f"“{name}” is not a number, so it cannot be a quantity.", field="task")
        return Target(name, "regression")
    if column.distinct > limits.CLASSES:
        raise Refused(
            f"“{name}” has {column.distinct:,} different values; "
            f"the limit is {limits.CLASSES:,} classes.",
            field="target",
        )
    if column.type == "id":
        raise Refused(f"“{name}” names each row, so it has no classes to learn.", field="target")
    classes = _ordered_classes(table, name)
    if task == "binary" and len(classes) != 2:
        raise Refused(f"“{name}” has {len(classes)} classes, not two.", field="task")
    return Target(name, "binary" if len(classes) == 2 else "multiclass", classes)


def truth(table: Table, target: Target) -> NDArray[np.float64]:
    """Each row's quantity, or its class as a position in `target.classes`. NaN if unlabelled."""
    if target.task == "regression":
        return table.frame[target.column].to_numpy(np.float64)
    codes = table.labels(target.column).cat.set_categories(target.classes).cat.codes.to_numpy()
    return np.where(codes < 0, np.nan, codes)


def _is_quantity(table: Table, name: str) -> bool:
    column = table.column(name)
    if column.type != "number" or column.distinct == 2:
        return False
    values = table.frame[name].dropna()
    repeats = len(values) >= 2 * column.distinct
    return not (column.distinct <= FEW_VALUES and repeats and bool((values % 1 == 0).all()))


def _ordered_classes(table: Table, name: str) -> tuple[str, ...]:
    column, labels = table.column(name), table.labels(name).dropna()
    if column.words:
        return column.words
    if column.type == "number":
        firsts = labels.drop_duplicates()
        return tuple(firsts[table.frame[name][firsts.index].sort_values().index])
    return tuple(sorted(labels.unique()))
