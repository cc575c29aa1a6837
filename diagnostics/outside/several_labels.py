"""What a table of predictions says about each of several yes/no labels."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diagnostics.errors import Refused
from diagnostics.metrics.rows import Floats
from diagnostics.outside.answers import Answers, ClassNames, numbers_in
from diagnostics.phrases import some
from diagnostics.table import Table
from diagnostics.target import Target

_JOINED = re.compile(r"^(?:predicted|probability[_ ]of)_", re.I)


def read_label_answers(
    sent: Table, target: Target, ids: NDArray[np.int64], columns: Sequence[str]
) -> Answers:
    """Each label needs “predicted NAME”, “probability of NAME”, or both."""
    found = ClassNames([_JOINED.sub(lambda it: it[0].replace("_", " "), name) for name in columns])
    values, chances = [], []
    for label in target.labels:
        at_word, at_chance = (
            found.find(f"{it} {label.column}") for it in ("predicted", "probability of")
        )
        if at_chance is not None:
            chances.append(_chances(sent, columns[at_chance], ids))
        if at_word is not None:
            values.append(_marks(sent, columns[at_word], label))
        elif at_chance is not None:
            values.append(np.where(np.isnan(chances[-1]), np.nan, chances[-1] > 0.5))
        else:
            # The label's bare name is not taken: in a download sent back, that holds the truth.
            raise Refused(
                f"The file needs a column “predicted {label.column}” or “probability of "
                f"{label.column}”, and the same for each label. It has {some(sent.frame.columns)}."
            )
    blank = np.isnan(np.column_stack([*values, *chances]))
    if (half := blank.any(axis=1) & ~blank.all(axis=1)).any():
        raise Refused(
            f"Some rows have predictions for only some labels: ids {some(ids[half])}. "
            "A cell there is blank, or is no finite number."
        )
    answers = Answers(np.column_stack(values))
    if len(chances) == len(values):
        return replace(answers, probabilities=np.column_stack(chances))
    notes = ("Probabilities were left out, because not every label has them.",)
    return replace(answers, notes=notes if chances else ())


def _chances(sent: Table, name: str, ids: NDArray[np.int64]) -> Floats:
    chances = numbers_in(sent, name)
    if (odd := (chances < 0) | (chances > 1 + 1e-6)).any():
        raise Refused(
            f"“{name}” is outside 0 to 1 at ids {some(ids[odd])}. Raw scores need a sigmoid first."
        )
    return np.minimum(chances, 1)


def _marks(sent: Table, name: str, label: Target) -> Floats:
    """In the label's own words, or as any other spelling of no and yes."""
    words = sent.labels(name).cat.remove_unused_categories()
    spellings = [label.classes, ("0", "1"), ("no", "yes"), ("false", "true")]
    places = {
        word: next((at for it in spellings if (at := ClassNames(it).find(word)) is not None), None)
        for word in words.cat.categories
    }
    if unknown := [word for word, at in places.items() if at is None]:
        raise Refused(
            f"“{name}” must hold “{label.classes[0]}” or “{label.classes[1]}”, "
            f"but has {some(unknown)}."
        )
    return np.array([*places.values(), np.nan], np.float64)[words.cat.codes.to_numpy()]
