"""From row ids to examples."""

import base64
import io
import math
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from diagnostics.columns import Cell
from diagnostics.metrics.rows import Floats
from diagnostics.predictions import Outputs
from diagnostics.progress import Progress, silent
from diagnostics.table import Table
from diagnostics.tallying.examples import likeness
from diagnostics.tallying.examples.example import Example, Neighbour, Passage, Value
from diagnostics.tallying.examples.several_labels import mistakes, those_that_apply
from diagnostics.tallying.examples.words import Words
from diagnostics.tallying.population import Ints
from diagnostics.target import Target
from diagnostics.truth import truth

NEIGHBOURS = 3
# Past these, neighbours come from a random sample of the training rows.
SEARCHED_CELLS = 2_000_000
SEARCHED_IMAGES = 5_000
SHOWN_COLUMNS = 80
SHOWN_CHARACTERS = 5_000
_THUMBNAIL = 128

_LIKENESS = {
    "number": likeness.of_numbers,
    "date": likeness.of_numbers,
    "category": likeness.of_categories,
    "boolean": likeness.of_categories,
    "image": likeness.of_images,
}


def describe(
    table: Table,
    target: Target,
    outputs: Outputs,
    ids: Ints,
    training: Ints,
    progress: Progress = silent,
) -> list[Example]:
    """An example for each of `ids`, compared with the rows `training`. All must be labelled."""
    if not len(ids):
        return []
    describer = _Describer(table, target, outputs, ids, training)
    nearest = []
    for at in range(len(ids)):
        progress(at / len(ids), "Finding the nearest training examples")
        nearest.append(describer.nearest(at))
    # All in one call, because a call costs far more than a row.
    wanted = [np.append(ids[at], describer.training[near]) for at, near in enumerate(nearest)]
    rows = iter(table.rows(np.concatenate(wanted), describer.plain))
    return [
        describer.example(at, near, list(islice(rows, 1 + len(near))))
        for at, near in enumerate(nearest)
    ]


class _Describer:
    def __init__(
        self, table: Table, target: Target, outputs: Outputs, ids: Ints, training: Ints
    ) -> None:
        self.target, self.ids = target, ids
        self.classes, self.said = outputs.classes, outputs.predictions.of(ids)
        columns = [column for column in table.columns if column.name not in target.columns]
        self.image = next((column.name for column in columns if column.type == "image"), None)
        self.plain = [column.name for column in columns if column.type not in ("image", "text")]
        self.inputs = set(outputs.inputs or (column.name for column in columns))

        room = SEARCHED_IMAGES if self.image else SEARCHED_CELLS // max(len(columns), 20)
        self.training = np.random.default_rng(0).permutation(training)[:room]
        self.shown, self.known = table.frame.loc[ids], table.frame.loc[self.training]
        self.actual = truth(Table(self.shown, table.columns), target)
        self.known_actual = truth(Table(self.known, table.columns), target)
        self.likeness = {
            column.name: _LIKENESS[column.type](self.shown[column.name], self.known[column.name])
            for column in columns
            if column.type in _LIKENESS
        }
        self.words = {
            column.name: Words(self.known[column.name].fillna("").tolist())
            for column in columns
            if column.type == "text"
        }
        self.leans = cache(self._leans)

    def example(self, at: int, near: list[int], rows: list[dict[str, Cell]]) -> Example:
        """`rows` are its own cells, and then those of each row in `near`."""
        actual, said = self.actual[at], self.said.values[at]
        label, predicted = self._label(actual), self._label(said, self.classes)
        confidence = label_confidence = None
        if self.said.probabilities is not None and not self.target.labels:
            chances = dict(zip(self.classes, self.said.probabilities[at].tolist(), strict=True))
            confidence, label_confidence = chances[predicted], chances.get(label, 0.0)
        # A word points to one of two classes, or to higher or lower quantities.
        poles = (label, predicted) if self.classes else ("", "high" if said > actual else "low")
        miss = "" if self.classes else f"{_quantity(abs(said - actual))} too {poles[1]}"
        if self.target.labels:
            # The model is not judged on a label that is missing, so its answer is not shown.
            predicted = self._label(np.where(np.isnan(actual), np.nan, said))
            miss = mistakes(self.classes, actual, said)
            # Words are marked for the first label that is wrong.
            first = int(np.nanargmax(np.abs(actual - said)))
            poles = (self.classes[first], "low" if actual[first] else "high")
        passages = tuple(
            Passage(name, words.marked(cut(text, SHOWN_CHARACTERS), self.leans(name, *poles)))
            for name, words in self.words.items()
            if isinstance(text := self.shown[name].iloc[at], str)
        )
        values = self._values(at, rows)
        return Example(
            row=int(self.ids[at]),
            target="label" if self.target.labels else self.target.column,
            label=label,
            predicted=predicted,
            confidence=confidence,
            label_confidence=label_confidence,
            miss=miss,
            image=_jpeg(self.shown[self.image].iloc[at]) if self.image else "",
            passages=passages,
            values=values,
            columns_left_out=len(self.plain) - len(values),
            neighbours=tuple(map(self._neighbour, near)),
        )

    def nearest(self, at: int) -> list[int]:
        """Places in `training`, by the columns that the model reads."""
        distances = np.zeros(len(self.training))
        for name in sorted(self.inputs):
            if name in self.likeness:
                distances += self.likeness[name].distances(at)
            elif name in self.words and isinstance(text := self.shown[name].iloc[at], str):
                distances += self.words[name].distances(text)
        distances[self.training == self.ids[at]] = np.inf
        count = min(NEIGHBOURS, int(np.isfinite(distances).sum()))
        nearest = np.argpartition(distances, count - 1)[:count].tolist() if count else []
        return sorted(nearest, key=lambda place: distances[place])

    def _values(self, at: int, rows: list[dict[str, Cell]]) -> tuple[Value, ...]:
        own, *others = rows
        unusual = {name: column.unusual[at] for name, column in self.likeness.items()}
        names = self.plain
        if len(names) > SHOWN_COLUMNS // 4:
            # They will not all fit on a screen, so what stands out goes first.
            names = sorted(names, key=lambda name: not unusual.get(name))[:SHOWN_COLUMNS]
        return tuple(
            Value(
                name, _cell(own[name]), unusual.get(name, ""), tuple(_cell(o[name]) for o in others)
            )
            for name in names
        )

    def _neighbour(self, place: int) -> Neighbour:
        texts = (self.known[name].iloc[place] for name in self.words)
        return Neighbour(
            int(self.training[place]),
            self._label(self.known_actual[place]),
            cut(" · ".join(text for text in texts if isinstance(text, str)), 240),
            _jpeg(self.known[self.image].iloc[place], _THUMBNAIL) if self.image else "",
        )

    def _leans(self, column: str, label: str, predicted: str) -> Floats:
        known, classes = self.known_actual, self.target.classes
        if self.target.labels:
            marks = known[:, classes.index(label)]
            return self.words[column].leans(marks if predicted == "high" else 1 - marks)
        if not classes:
            return self.words[column].leans(known if predicted == "high" else -known)
        of_label = known == classes.index(label)
        if predicted == label or predicted not in classes:
            return self.words[column].leans(1.0 - of_label)
        of_predicted = known == classes.index(predicted)
        return self.words[column].leans(np.where(of_label | of_predicted, of_predicted, np.nan))

    def _label(self, value: Any, classes: Sequence[str] = ()) -> str:
        if self.target.labels:
            return those_that_apply(self.target.classes, value)
        classes = classes or self.target.classes
        return classes[int(value)] if classes else _quantity(value)


def _quantity(value: float) -> str:
    """Five significant digits, or all of those before the point."""
    decimals = max(0, 4 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _cell(cell: Cell) -> str:
    if cell is None:
        return "—"
    return f"{cell:.7g}" if isinstance(cell, float) else cut(str(cell), 80)


def cut(text: str, length: int) -> str:
    # Postgres cannot hold a NUL in JSON.
    text = text.replace("\0", "\ufffd")
    return text if len(text) <= length else text[: length - 1] + "…"


def _jpeg(image: object, side: int | None = None) -> str:
    if not isinstance(image, bytes):
        return ""
    if side:
        with Image.open(io.BytesIO(image), formats=["JPEG"]) as opened:
            opened.thumbnail((side, side))
            opened.save(small := io.BytesIO(), "JPEG", quality=80)
        image = small.getvalue()
    return base64.b64encode(image).decode()
