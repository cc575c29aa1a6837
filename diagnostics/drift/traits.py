"""Rows and their predictions as plain columns that can be compared. One way for dev and live."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Cell, Column
from diagnostics.drift.labelled import Said, as_numbers
from diagnostics.errors import Refused
from diagnostics.images import pixels
from diagnostics.predictor import cells
from diagnostics.target import Target

Kind = Literal["input", "missing", "unseen", "prediction"]
# Numbers have NaN for a gap, and the others None. Words are a set for each row.
Form = Literal["flag", "number", "name", "words"]

_WORD = re.compile(r"\w+")
_TEXT_CHARACTERS = 2_000


@dataclass(frozen=True)
class Trait:
    column: str
    kind: Kind
    form: Form
    # Completes "rows where ...", up to the value: "its length is".
    phrase: str
    values: NDArray[Any]


@dataclass(frozen=True)
class Reader:
    """`known` holds each column's categories, or words, in the training rows."""

    inputs: tuple[Column, ...]
    known: Mapping[str, frozenset[str]]
    target: Target

    def traits(self, rows: Sequence[Mapping[str, Cell]], said: Sequence[Said]) -> list[Trait]:
        """The same ones in the same order, whatever the rows."""
        return self.input_traits(rows) + _of_predictions(self.target, said)

    def input_traits(self, rows: Sequence[Mapping[str, Cell]]) -> list[Trait]:
        """They come first among all the traits."""
        found = []
        for column in self.inputs:
            values = self.tidy(column, [row.get(column.name) for row in rows])
            gaps = np.array([value is None for value in values], float)
            found.append(Trait(column.name, "missing", "flag", "it is missing", gaps))
            found += self._of_column(column, values)
        return found

    def tidy(self, column: Column, sent: Sequence[Cell]) -> list[Any]:
        """As the model took them: `true` is a column's own word for it, and so on."""
        if column.type in ("category", "boolean"):
            known = tuple(self.known[column.name])
            words = {cell: _category(column, cell, known) for cell in set(sent) - {None}}
            return [words.get(cell) for cell in sent]
        if column.type == "text":
            return [cell if str(cell or "").strip() else None for cell in sent]
        return list(sent)

    def _of_column(self, column: Column, values: list[Any]) -> list[Trait]:
        name = column.name
        if column.type == "number":
            return [Trait(name, "input", "number", "it is", np.array(values, float))]
        if column.type in ("category", "boolean"):
            known = self.known[name]
            unseen = np.array([None if it is None else it not in known for it in values], float)
            return [
                Trait(name, "unseen", "flag", "it is a category that training never had", unseen),
                Trait(name, "input", "name", "it is", np.array(values, object)),
            ]
        if column.type == "text":
            return _of_texts(name, values, self.known[name])
        if column.type == "image":
            return _of_images(name, values)
        # Live dates are later than dev's by their nature, so only their gaps are watched.
        return []


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text[:_TEXT_CHARACTERS].casefold()))


def _category(column: Column, cell: Cell, known: tuple[str, ...]) -> str | None:
    try:
        return cells.read_category(column, cell, known)
    except Refused:  # The model took it, by the categories that it knows.
        return str(cell)


def _of_texts(name: str, texts: list[str | None], known: frozenset[str]) -> list[Trait]:
    bags = np.array([None if text is None else words_in(text) for text in texts], object)
    lengths = [None if text is None else min(len(text), _TEXT_CHARACTERS) for text in texts]
    new = [round(100 * len(bag - known) / len(bag)) if bag else None for bag in bags]
    unknown = "the percentage of its words that are new to the model is"
    return [
        Trait(name, "input", "number", "its length in characters is", np.array(lengths, float)),
        Trait(name, "unseen", "number", unknown, np.array(new, float)),
        Trait(name, "input", "words", "it has the word", bags),
    ]


def _of_images(name: str, images: list[str | None]) -> list[Trait]:
    titles = ("brightness", "contrast", "colourfulness", "red minus blue", "fine detail")
    figures = [looks_of(image) if image else [np.nan] * len(titles) for image in images]
    return [
        Trait(name, "input", "number", f"its {title}, out of 100, is", values.round(1))
        for title, values in zip(titles, np.reshape(figures, (-1, len(titles))).T, strict=True)
    ]


def looks_of(image: str) -> list[float]:
    red, green, blue = np.moveaxis(pixels(base64.b64decode(image), 64), 2, 0) * (100 / 255)
    grey = (red + green + blue) / 3
    colour = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    detail = np.abs(np.diff(grey))
    return [grey.mean(), grey.std(), colour.mean(), (red - blue).mean(), detail.mean()]


def _of_predictions(target: Target, said: Sequence[Said]) -> list[Trait]:
    name, predicted = target.column, [it.predicted for it in said]
    if target.labels:
        marks = as_numbers(target, predicted).T
        return [
            Trait(it.column, "prediction", "flag", f"it is predicted “{it.classes[1]}”", values)
            for it, values in zip(target.labels, marks, strict=True)
        ]
    if not target.classes:
        return [Trait(name, "prediction", "number", "it is predicted", np.array(predicted, float))]
    sure = [round(100 * max(it.probabilities)) if it.probabilities else None for it in said]
    confidence = "the model's confidence, in percent, is"
    return [
        Trait(name, "prediction", "name", "it is predicted", np.array(predicted, object)),
        Trait(name, "prediction", "number", confidence, np.array(sure, float)),
    ]
