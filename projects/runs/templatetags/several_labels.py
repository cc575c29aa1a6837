from collections.abc import Iterable

import numpy as np
from django import template

from diagnostics.columns import Column
from diagnostics.tallying.examples.several_labels import those_that_apply
from diagnostics.target import Target

register = template.Library()


@register.filter
def yes_or_no(columns: Iterable[Column]) -> list[Column]:
    """Those that could be one of several labels."""
    return [it for it in columns if it.distinct == 2 and it.type in ("boolean", "number")]


@register.filter
def that_apply(words: dict[str, str | None], target: Target) -> str:
    marks = [
        np.nan if (word := words[label.column]) is None else label.classes.index(word)
        for label in target.labels
    ]
    return those_that_apply(target.classes, np.array(marks))
