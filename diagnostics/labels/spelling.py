"""A label as people write it, and as it is scored."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from diagnostics import limits
from diagnostics.columns import plain_number
from diagnostics.errors import Refused
from diagnostics.scoring import Scorer

Classes = tuple[str, ...]


def spell(value: float, classes: Classes) -> str:
    return classes[int(value)] if classes else plain_number(value)


def value_of(label: str, classes: Classes) -> float:
    """A quantity, or a position in `classes`."""
    if classes:
        if label not in classes:
            some = ", ".join(classes[:20]) + (", …" if len(classes) > 20 else ".")
            raise Refused(f"“{label}” is not one of the classes: {some}", field="label")
        return classes.index(label)
    try:
        number = float(label)
    except ValueError:
        number = math.nan
    if not abs(number) <= limits.TARGET_SIZE:
        raise Refused(f"“{label}” is not a number that can be a label.", field="label")
    return number


def relabelled(scorer: Scorer, labels: Mapping[int, str]) -> Scorer:
    """With other labels for some rows, by row id. Rows that it does not hold are passed over."""
    rows, actual = scorer.labelled, scorer.labelled.actual.copy()
    classes = tuple(dict.fromkeys([*rows.classes, *labels.values()])) if rows.classes else ()
    for at in np.flatnonzero(np.isin(scorer.ids, list(labels))):
        actual[at] = value_of(labels[int(scorer.ids[at])], classes)
    return replace(scorer, labelled=replace(rows, actual=actual, classes=classes))
