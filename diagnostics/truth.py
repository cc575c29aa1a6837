"""The target column of a table, as a task and as numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.table import Table
from diagnostics.target import IDEAL_LOSS, Target, Task

# Whole numbers with at most this many values, such as marks out of ten, are classes.
FEW_VALUES = 15
_NO_AND_YES = ({0, 1}, {-1, 1})


def describe_target(table: Table, name: str | Sequence[str], task: Task | None = None) -> Target:
    """Guess the task from the whole column, or check the one that was asked for."""
    if not isinstance(name, str):
        if len(name) != 1:
            return _several_labels(table, name, task)
        (name,) = name
    if task == "multilabel":
        raise Refused("A multilabel task needs two or more label columns.", field="target")
    column = table.column(name, field="target")
    if column.type in ("date", "image"):
        raise Refused(f"“{name}” holds {column.type}s, which cannot be predicted.", field="target")
    if name == IDEAL_LOSS and column.mean == 0 and [*table.frame][:3] == ["id", "part", name]:
        return Target(name, "loss")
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
    """Each row's quantity, or its class as a position in `target.classes`. NaN if unlabelled.

    Several labels have a column each: 1 for yes, 0 for no, and NaN where one is missing.
    """
    if target.labels:
        return np.column_stack([truth(table, label) for label in target.labels]).astype(np.float64)
    if target.task in ("regression", "loss"):
        return table.frame[target.column].to_numpy(np.float64)
    codes = table.labels(target.column).cat.set_categories(target.classes).cat.codes.to_numpy()
    return np.where(codes < 0, np.nan, codes)


def has_label(labels: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which rows of `truth` are labelled. Of several labels, one is enough."""
    known = ~np.isnan(labels)
    return np.asarray(known.any(axis=1)) if labels.ndim == 2 else known


def strata_of(labels: NDArray[np.float64]) -> NDArray[np.float64]:
    """One value a row to spread evenly over parts. Of several labels, its rarest yes or no."""
    if labels.ndim == 1:
        return labels
    sides = np.stack([labels == 0, labels == 1], axis=2).reshape(len(labels), -1)
    order = np.argsort(sides.sum(axis=0), kind="stable")
    return np.where(has_label(labels), sides[:, order].argmax(axis=1), np.nan)


def _several_labels(table: Table, names: Sequence[str], task: Task | None) -> Target:
    if not names:
        raise Refused("Name at least one column to predict.", field="target")
    if len(names) > limits.LABELS:
        raise Refused(f"The limit is {limits.LABELS} label columns.", field="target")
    if task not in (None, "multilabel"):
        raise Refused(f"Several target columns make a multilabel task, not {task}.", field="task")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Refused(f"“{twice}” is named twice.", field="target")
    labels = tuple(_yes_or_no(table, name) for name in names)
    return Target(", ".join(names), "multilabel", tuple(names), labels)


def _yes_or_no(table: Table, name: str) -> Target:
    column = table.column(name, field="target")
    if column.distinct < 2:
        raise Refused(
            f"“{name}” needs both a yes and a no in some rows. A blank cell means that the label "
            "is not known, so write 0 or no where it does not apply.",
            field="target",
        )
    # Of "cat" and "dog", or of 1 and 2, nothing says which is the yes that F1 counts.
    plain = column.type == "number" and set(table.frame[name].dropna().unique()) in _NO_AND_YES
    if not (plain or column.words):
        raise Refused(
            f"“{name}” is no yes/no column. Each of several labels holds 0 and 1, yes and no, "
            "or true and false, and is blank where it is not known.",
            field="target",
        )
    return Target(name, "binary", _ordered_classes(table, name))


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
