"""Checks JSON rows and gathers their cells. This is the hot path of /predict.

Well-formed numbers and categories pass through a few calls that loop in C. Python looks at a
cell only when something is odd about it, and then finds out exactly what. A large batch comes
from the scanner, and has each column's distinct values checked instead of its cells.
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
from diagnostics.phrases import quoted
from diagnostics.predictor import cells
from diagnostics.predictor.compiled import Floats
from diagnostics.predictor.encoder import Cells, Encoder
from diagnostics.predictor.scanning import Scanned

Rows = Sequence[Mapping[str, Cell]]
Value = TypeVar("Value")
Read = Callable[[Column, object], Value]

_NUMERIC = {int, float, type(None)}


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
        if isinstance(rows, Scanned):
            # A fault is found again below, where its row is known.
            with suppress(Refused, KeyError):
                return self._read_scanned(rows)
        warnings: list[str] = []
        try:
            found = self._cells(
                self._read_numbers(rows),
                self._read_codes(rows, warnings),
                lambda name, read: self._each(_column(rows, name), name, read),
            )
        except (KeyError, TypeError):
            self._refuse_incomplete(rows)
            raise
        if sum(map(len, rows)) > len(rows) * len(self._columns):
            self._warn_of_unknown(set().union(*rows), warnings)
        return found, warnings

    def _read_scanned(self, rows: Scanned) -> tuple[Cells, list[str]]:
        """Reads each distinct value once."""
        warnings: list[str] = []
        numbers = np.empty((len(self._numbers), len(rows)))
        for row, name in zip(numbers, self._numbers, strict=True):
            row[:] = self._column_numbers(rows.values[name], name)[rows.places[name]]
        codes = np.empty((len(self._codes), len(rows)))
        for row, name, known in zip(codes, self._categories, self._codes, strict=True):
            distinct = self._column_codes(rows.values[name], name, known, warnings)
            row[:] = np.array(distinct)[rows.places[name]]

        def each(name: str, read: Read[Any]) -> list[Any]:
            distinct = self._each(rows.values[name], name, read)
            return list(map(distinct.__getitem__, rows.places[name].tolist()))

        found = self._cells(numbers.T, codes.T, each)
        self._warn_of_unknown(set(rows.values), warnings)
        return found, warnings

    def _cells(
        self, numbers: Floats, codes: Floats, each: Callable[[str, Read[Any]], list[Any]]
    ) -> Cells:
        return Cells(
            numbers,
            codes,
            [np.array(each(name, cells.read_date), "datetime64[us]") for name in self._dates],
            [each(name, cells.read_image) for name in self._images],
            [each(name, cells.read_text) for name in self._texts],
        )

    def _warn_of_unknown(self, names: set[str], warnings: list[str]) -> None:
        if unknown := names - self._expected:
            warnings.append(f"Not a column of this model, so ignored: {_some(unknown)}.")

    def _read_numbers(self, rows: Rows) -> Floats:
        if not self._numbers:
            return np.empty((len(rows), 0))
        numbers = _plain_numbers(self._number_cells(rows))
        if numbers is None:
            return np.array([self._column_numbers(_column(rows, n), n) for n in self._numbers]).T
        return numbers.reshape(len(rows), len(self._numbers))

    def _column_numbers(self, values: list[Cell], name: str) -> Floats:
        numbers = _plain_numbers(values)
        if numbers is None:
            return np.array(self._each(values, name, cells.read_number), np.float64)
        return numbers

    def _read_codes(self, rows: Rows, warnings: list[str]) -> Floats:
        if not self._codes:
            return np.empty((len(rows), 0))
        flat = self._category_cells(rows)
        try:
            codes = np.fromiter(map(dict.__getitem__, cycle(self._codes), flat), float, len(flat))
        except (KeyError, TypeError):
            pairs = zip(self._categories, self._codes, strict=True)
            columns = [self._column_codes(_column(rows, n), n, own, warnings) for n, own in pairs]
            return np.array(columns).T
        return codes.reshape(len(rows), len(self._codes))

    def _column_codes(
        self, values: list[Cell], name: str, codes: dict[Cell, float], warnings: list[str]
    ) -> list[float]:
        with suppress(KeyError, TypeError):
            return list(map(codes.__getitem__, values))
        words = self._each(values, name, partial(cells.read_category, known=self._categories[name]))
        if unseen := {word for word in words if word is not None and word not in codes}:
            warnings.append(
                f"In “{name}”, not learnt in training and so treated as missing: {_some(unseen)}."
            )
        return [codes.get(word, codes[None]) for word in words]

    def _each(self, values: list[Cell], name: str, read: Read[Value]) -> list[Value | None]:
        column, done = self._columns[name], list[Value | None]()
        try:
            for value in values:
                done.append(None if value is None else read(column, value))
        except Refused as refusal:
            raise _refusal(len(done), name, refusal.message) from None
        return done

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


def _column(rows: Rows, name: str) -> list[Cell]:
    return [row[name] for row in rows]


def _plain_numbers(values: list[Cell]) -> Floats | None:
    """None unless each is a finite number or null."""
    if not _NUMERIC.issuperset(map(type, values)):
        return None
    try:
        numbers = np.array(values, np.float64)
    except OverflowError:
        return None
    finite = np.isfinite(numbers)
    # A null became NaN, and is the only NaN allowed.
    if np.count_nonzero(finite) == len(values) or all(
        values[at] is None for at in np.flatnonzero(~finite).tolist()
    ):
        return numbers
    return None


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
    return quoted(*sorted(map(str, names)))
