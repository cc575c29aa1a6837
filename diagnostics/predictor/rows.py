"""Checks JSON rows and gathers their cells. This is the hot path of /predict.

Well-formed numbers and categories pass through a few calls that loop in C. Python looks at a
cell only when something is odd about it, and then finds out exactly what.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, cycle
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from diagnostics.columns import Cell, Column
from diagnostics.errors import Refused
from diagnostics.predictor import cells
from diagnostics.predictor.compiled import Floats
from diagnostics.predictor.encoder import Cells, Encoder

Rows = Sequence[Mapping[str, Cell]]
Value = TypeVar("Value")

_NUMERIC = {int, float, type(None)}
_NAMED = 5


class RowReader:
    def __init__(self, encoder: Encoder, ignored: Iterable[str]) -> None:
        self._columns = {column.name: column for column in encoder.inputs}
        self._expected = {*self._columns, *ignored}
        self._categories = encoder.categories
        self._numbers = encoder.names("number")
        self._dates, self._images, self._texts = map(encoder.names, ("date", "image", "text"))
        self._number_cells = _gatherer(self._numbers)
        self._category_cells = _gatherer(list(self._categories))
        self._codes = [_codes(self._columns[name], v) for name, v in self._categories.items()]

    def read(self, rows: Rows) -> tuple[Cells, list[str]]:
        """The cells, and warnings about what was answered all the same."""
        warnings: list[str] = []
        try:
            found = Cells(
                self._read_numbers(rows),
                self._read_codes(rows, warnings),
                [
                    np.array(self._each(rows, name, cells.read_date), "datetime64[us]")
                    for name in self._dates
                ],
                [self._each(rows, name, cells.read_image) for name in self._images],
                [self._each(rows, name, cells.read_text) for name in self._texts],
            )
        except (KeyError, TypeError):
            self._refuse_incomplete(rows)
            raise
        has_more_keys = sum(map(len, rows)) > len(rows) * len(self._columns)
        if has_more_keys and (unknown := set().union(*rows) - self._expected):
            warnings.append(f"Not a column of this model, so ignored: {_some(unknown)}.")
        return found, warnings

    def _read_numbers(self, rows: Rows) -> Floats:
        flat = self._number_cells(rows)
        if set(map(type, flat)) <= _NUMERIC:
            with suppress(OverflowError):
                numbers = np.array(flat, np.float64)
                finite = np.isfinite(numbers)
                # A null became NaN, and is the only NaN allowed.
                if np.count_nonzero(finite) == len(flat) or all(
                    flat[at] is None for at in np.flatnonzero(~finite).tolist()
                ):
                    return numbers.reshape(len(rows), len(self._numbers))
        columns = [self._each(rows, name, cells.read_number) for name in self._numbers]
        return np.array(columns, np.float64).T

    def _read_codes(self, rows: Rows, warnings: list[str]) -> Floats:
        flat = self._category_cells(rows)
        try:
            codes = np.fromiter(map(dict.__getitem__, cycle(self._codes), flat), float, len(flat))
        except (KeyError, TypeError):
            names = zip(self._categories, self._codes, strict=True)
            return np.array([self._odd_codes(rows, *pair, warnings) for pair in names]).T
        return codes.reshape(len(rows), len(self._codes))

    def _odd_codes(
        self, rows: Rows, name: str, codes: dict[Cell, float], warnings: list[str]
    ) -> list[float]:
        with suppress(KeyError, TypeError):
            return list(map(codes.__getitem__, map(itemgetter(name), rows)))
        words = self._each(rows, name, partial(cells.read_category, known=self._categories[name]))
        if unseen := {word for word in words if word is not None and word not in codes}:
            warnings.append(
                f"In “{name}”, not learnt in training and so treated as missing: {_some(unseen)}."
            )
        return [codes.get(word, codes[None]) for word in words]

    def _each(
        self, rows: Rows, name: str, read: Callable[[Column, object], Value]
    ) -> list[Value | None]:
        column, values = self._columns[name], list[Value | None]()
        try:
            for row in rows:
                values.append(None if row[name] is None else read(column, row[name]))
        except Refused as refusal:
            raise _refusal(len(values), name, refusal.message) from None
        return values

    def _refuse_incomplete(self, rows: Sequence[object]) -> None:
        for index, row in enumerate(rows):
            if not isinstance(row, Mapping):
                raise Refused(
                    f"Row {index} must be an object of column names and values.",
                    field=f"rows[{index}]",
                )
            if absent := [name for name in self._columns if name not in row]:
                others = f" Also left out: {_some(absent[1:])}." if absent[1:] else ""
                advice = f"was left out. Send null for a value that is missing.{others}"
                raise _refusal(index, absent[0], advice)


def _gatherer(names: list[str]) -> Callable[[Rows], list[Any]]:
    """The named cells of every row, in one flat list."""
    if not names:
        return lambda rows: []
    get = itemgetter(*names)
    if len(names) == 1:
        return lambda rows: list(map(get, rows))
    return lambda rows: list(chain.from_iterable(map(get, rows)))


def _codes(column: Column, known: tuple[str, ...]) -> dict[Cell, float]:
    codes: dict[Cell, float] = {word: float(code) for code, word in enumerate(known)}
    codes[None] = float(len(known))
    for flag, word in zip((False, True), column.words or (), strict=False):
        if word in codes:
            codes[flag] = codes[word]
    return codes


def _refusal(index: int, name: str, fault: str) -> Refused:
    return Refused(f"Row {index}: “{name}” {fault}", field=f"rows[{index}].{name}")


def _some(names: Iterable[str]) -> str:
    ordered = sorted(map(str, names))
    more = f" and {len(ordered) - _NAMED:,} more" if len(ordered) > _NAMED else ""
    return ", ".join(map(cells.quoted, ordered[:_NAMED])) + more
