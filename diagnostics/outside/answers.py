"""What the columns of a table of predictions say, in the target's own classes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.metrics.rows import Floats
from diagnostics.phrases import some
from diagnostics.reading import Reading
from diagnostics.table import Table
from diagnostics.target import Target

# Room for probabilities that were rounded when they were saved.
SUM_TOLERANCE = 0.02
_PROBABILITY = re.compile(r"(?:probability[_ ]of[_ ]|(?:probability|proba|prob|p)[_ ])(.+)", re.I)


@dataclass(frozen=True)
class Answers:
    """One for each row of the table. `values` is NaN where a row has none."""

    values: Floats
    probabilities: Floats | None = None
    notes: tuple[str, ...] = ()


class ClassNames:
    """Finds a class however another program has respelt it: 1.0 for 1, TRUE for True."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._exact = {name: at for at, name in enumerate(classes)}
        alike = Counter(map(_plain, classes))
        self._loose = {_plain(it): at for it, at in self._exact.items() if alike[_plain(it)] == 1}

    def find(self, word: str) -> int | None:
        return self._exact.get(word, self._loose.get(_plain(word)))


def _plain(word: str) -> str | float:
    # A CSV download puts an apostrophe before text that a spreadsheet would run.
    word = " ".join(word.removeprefix("'").casefold().split())
    with suppress(ValueError):
        return float(word)
    return word


def require_plain_decimals(reading: Reading, unscored: Collection[str]) -> None:
    for question in reading.questions:
        if question.code == "decimal-mark" and question.column not in unscored:
            raise Refused(f"{question.text} Save the file with plain decimal points.")


def read_answers(
    sent: Table, target: Target, ids: NDArray[Any], column: str | None, others: Sequence[str]
) -> Answers:
    """`column` holds predictions, and any of `others` may hold a class's probabilities."""
    if not target.classes:
        if column is None:
            raise Refused(
                f"“{target.column}” is a quantity, so the file needs a column “predicted”."
            )
        values = numbers_in(sent, column)
        if (wild := np.abs(values) > limits.TARGET_SIZE).any():
            raise Refused(f"“{column}” is too large to score, at ids {some(ids[wild])}.")
        return Answers(values)
    chosen = None if column is None else _classes_in(sent, column, target)
    likeliest = _probabilities_in(sent, target, ids, others)
    if likeliest is None:
        if chosen is None:
            raise Refused(
                "The file needs a column “predicted”, or one for each class, named like "
                f"“probability of {target.classes[0]}”. It has {some(sent.frame.columns)}."
            )
        return Answers(chosen)
    if chosen is None:
        return likeliest
    if (half := np.isnan(chosen) != np.isnan(likeliest.values)).any():
        raise Refused(
            f"Some rows have a prediction or probabilities but not both: ids {some(ids[half])}."
        )
    return Answers(chosen, likeliest.probabilities, likeliest.notes)


def numbers_in(sent: Table, name: str) -> Floats:
    if sent.column(name).type == "number":
        return sent.frame[name].to_numpy(np.float64)
    words = sent.labels(name).astype(object)
    numbers = pd.to_numeric(words, errors="coerce")
    if len(odd := words[numbers.isna() & words.notna()].unique()):
        raise Refused(f"“{name}” must hold numbers, but has {some(odd)}.")
    return numbers.to_numpy(np.float64)


def _classes_in(sent: Table, name: str, target: Target) -> Floats:
    words, names = sent.labels(name).cat.remove_unused_categories(), ClassNames(target.classes)
    places = {word: names.find(word) for word in words.cat.categories}
    if unknown := [word for word, at in places.items() if at is None]:
        raise Refused(
            f"“{name}” has values that are no class of “{target.column}”: {some(unknown)}. "
            f"The classes are {some(target.classes)}."
        )
    return np.array([*places.values(), np.nan], np.float64)[words.cat.codes.to_numpy()]


def _probabilities_in(
    sent: Table, target: Target, ids: NDArray[Any], columns: Sequence[str]
) -> Answers | None:
    found, spare = columns_by_class(columns, target)
    count = len(target.classes)
    if not found and not spare:
        return None
    unknown = Refused(
        f"These columns name no class of “{target.column}”: {some(spare)}. "
        f"The classes are {some(target.classes)}."
    )
    if spare and len(found) < count:
        raise unknown
    given = np.column_stack([numbers_in(sent, name) for name in (*found.values(), *spare)])
    blank = np.isnan(given).all(axis=1)
    if (odd := ~blank & ~((given >= 0) & (given <= 1 + 1e-6)).all(axis=1)).any():
        raise Refused(
            f"Probabilities are blank or outside 0 to 1 at ids {some(ids[odd])}. "
            "Raw scores need a softmax or a sigmoid first."
        )
    shares = np.zeros((len(given), count + len(spare)))
    shares[:, [*found, *range(count, count + len(spare))]] = np.minimum(given, 1)
    absent = [at for at in range(count) if at not in found]
    if count == 2 and absent:
        shares[:, absent[0]] = 1 - shares.sum(axis=1)
    if (odd := np.abs(shares.sum(axis=1) - 1) > SUM_TOLERANCE).any():
        lacking = some(target.classes[at] for at in absent)
        raise Refused(
            f"Probabilities do not add up to 1 at ids {some(ids[odd])}."
            + (f" There is no column for {lacking}." if absent else "")
        )
    likeliest = np.where(blank, np.nan, shares.argmax(axis=1))
    if (likeliest >= count).any():
        raise unknown
    notes = (f"Left out {some(spare)}: no row has such a class.",) if spare else ()
    return Answers(likeliest, shares[:, :count], notes)


def columns_by_class(columns: Sequence[str], target: Target) -> tuple[dict[int, str], list[str]]:
    """Each class's column, and the columns of probabilities that are for no class."""
    names, found, spare = ClassNames(target.classes), dict[int, str](), []
    for column in columns:
        titled = _PROBABILITY.fullmatch(column)
        at = names.find(column)
        if at is None and titled:
            at = names.find(titled[1])
        if at is None:
            spare += [column] if column.lower().startswith("prob") and titled else []
        elif found.setdefault(at, column) != column:
            raise Refused(f"“{found[at]}” and “{column}” are both for “{target.classes[at]}”.")
    return found, spare
