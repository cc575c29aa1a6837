"""Live predictions whose true labels have become known. Free of pandas."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.columns import plain_number
from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.target import Target

# A class, a quantity, or a class for each of several labels.
Label = str | float | dict[str, str | None]


class Said(NamedTuple):
    predicted: Label
    probabilities: list[float] | None


def check_label(target: Target, label: object) -> Label:
    """The label in the team's own spelling."""
    if target.labels:
        return _several(target, label)
    if not target.classes:
        if isinstance(label, int | float | str) and not isinstance(label, bool):
            with suppress(ValueError, OverflowError):
                if abs(number := float(label)) <= limits.TARGET_SIZE:
                    return number
        raise Refused(f"“{target.column}” must be a finite number.", field="label")
    return _class(target, label)


def as_numbers(target: Target, labels: Sequence[Label]) -> NDArray[np.float64]:
    """In the form of `diagnostics.truth.truth`. A class that the target lacks is NaN."""
    if target.labels:
        rows = [label if isinstance(label, dict) else {} for label in labels]
        return np.column_stack(
            [as_numbers(it, [row.get(it.column) or "" for row in rows]) for it in target.labels]
        )
    if not target.classes:
        return np.array([math.nan if isinstance(it, str | dict) else it for it in labels], float)
    places = {name: place for place, name in enumerate(target.classes)}
    return np.array([places.get(str(label), math.nan) for label in labels], float)


def _class(target: Target, label: object) -> str:
    if isinstance(label, str) and label in target.classes:
        return label
    if isinstance(label, str | int | float):
        for name in target.classes:
            if _plain(name) == _plain(label):
                return name
    some = ", ".join(map(quoted, target.classes[:10])) + (", …" if target.classes[10:] else "")
    raise Refused(f"“{target.column}” must be one of {some}.", field="label")


def _plain(label: str | float) -> str:
    """So that true, "Yes" and 1 are one answer, as are 2 and "2.0"."""
    word = str(label).strip().casefold()
    with suppress(ValueError):
        word = plain_number(float(word))
    return {"true": "1", "yes": "1", "false": "0", "no": "0"}.get(word, word)


def _several(target: Target, label: object) -> dict[str, str | None]:
    if isinstance(label, Mapping) and set(label) <= set(target.classes):
        marks = {
            it.column: None if label.get(it.column) is None else _class(it, label[it.column])
            for it in target.labels
        }
        if any(marks.values()):
            return marks
    names = ", ".join(map(quoted, target.classes))
    raise Refused(f"A label is an object with one or more of the keys {names}.", field="label")
