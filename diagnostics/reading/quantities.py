"""Type a column as numbers or as dates, if that is what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.columns import Column, plain_number
from diagnostics.phrases import counted, quoted
from diagnostics.reading import kinds
from diagnostics.reading.dates import Dates, dates_from_numbers, look_like_dates, parse_dates
from diagnostics.reading.numbers import (
    Numbers,
    are_codes,
    are_plain_numbers,
    look_like_numbers,
    mean_of,
    parse_numbers,
)
from diagnostics.reading.options import ColumnOptions
from diagnostics.reading.result import Answer, Question
from diagnostics.reading.typed import Doubt, Piece, Typed
from diagnostics.reading.words import as_mask, as_numpy, joined, may_hold_digits, sample

# With no more values than this, a column may hold classes, and a stray word may be one of them.
_FEW = 15


@dataclass(frozen=True)
class _Share:
    piece: Piece
    # Null for each gap.
    values: pa.Array
    marks: tuple[str, ...]

    @classmethod
    def of(cls, piece: Piece) -> "_Share":
        if not piece.words.is_text:
            return cls(piece, piece.words.values, ())
        values, marks = piece.words.without(piece.gaps(among_values=True))
        return cls(piece, values, tuple(marks))


def type_quantity(name: str, pieces: Sequence[Piece], kind: str | None) -> Typed | Doubt | None:
    """None when the column is something else. `kind` is the type that was asked for."""
    shares = [_Share.of(piece) for piece in pieces]
    texts = [share.values for share in shares if share.piece.words.is_text]
    if len(texts) == len(shares) and not all(map(are_plain_numbers, texts)):
        if kind is None and not any(may_hold_digits(sample(each)) for each in texts):
            return None
        if kind != "number" and any(map(look_like_dates, texts)):
            return _as_dates(name, shares, forced=kind is not None)
        if kind is None and not any(map(look_like_numbers, texts)):
            return None
    return _as_numbers(name, shares, kind)


def _as_numbers(name: str, shares: list[_Share], kind: str | None) -> Typed | Doubt | None:
    parsed = [_parse_share(share) for share in shares]
    strays, stray_rows = _strays(shares, [~np.isfinite(each.values) for each in parsed])
    marks = []
    for share, each in zip(shares, parsed, strict=True):
        may_be_codes = kind is None and share.piece.words.is_text and not each.proves
        if may_be_codes and are_codes(share.values, each.values):
            return None
        each.values[np.isinf(each.values)] = np.nan
        marks.append(tuple(dict.fromkeys([*share.marks, *_blank_marks(share.piece, each.values)])))
    distinct = _distinct(joined([each.values for each in parsed]))
    by_piece = _for_rows(shares, [each.values for each in parsed])
    values = joined(by_piece)
    present = int(np.count_nonzero(values == values))
    if not present or (kind is None and not _tolerable(strays, stray_rows, present, distinct)):
        return None
    decided = [
        ColumnOptions(name, decimal=each.proves, missing=found or None)
        for found, each in zip(marks, parsed, strict=True)
    ]
    if doubts := [(at, each.doubtful) for at, each in enumerate(parsed) if each.doubtful]:
        return Doubt(_ask_decimal(name, doubts[0][1], tuple(at for at, _ in doubts)), decided)

    notes = _stray_note(name, strays, stray_rows, "number")
    if kind == "date" or (kind is None and kinds.is_named_as_date(name)):
        if dates := dates_from_numbers(values):
            notes.append(f"“{name}” holds dates written as numbers.")
            column = _date_column(name, dates.values, dates.values, dates.format)
            return Typed(column, dates.values, decided, notes)
        if kind:
            return None
    title = "index" if shares[0].piece.holds_row_labels else name
    # Each upload may count its rows from 1 again.
    if kind is None and all(
        kinds.numbers_identify(title, each, distinct if each is values else _distinct(each))
        for each in by_piece
    ):
        return _as_identifiers(name, shares, distinct)
    if any(each.percentages for each in parsed):
        notes.append(f"Percentages in “{name}” were read as fractions: 50% is 0.5.")
    column = Column(
        name,
        "number",
        len(values) - present,
        distinct,
        mean=mean_of(values if present == len(values) else values[values == values]),
        spellings=_spellings(shares, parsed, distinct),
    )
    return Typed(column, values, decided, notes)


def _as_identifiers(name: str, shares: list[_Share], distinct: int) -> Typed:
    texts = [share.piece.words.as_text() for share in shares]
    cells = [text.values if text.codes is None else text.values.take(text.codes) for text in texts]
    values = pd.array(pa.chunked_array(cells), dtype="str")
    return Typed(Column(name, "id", 0, distinct), values, [ColumnOptions(name)] * len(shares))


def _as_dates(name: str, shares: list[_Share], *, forced: bool) -> Typed | Doubt | None:
    parsed: list[Dates] = [
        parse_dates(share.values, share.piece.options.date_order, share.piece.order_hint)
        for share in shares
    ]
    strays, stray_rows = _strays(shares, [np.isnat(each.values) for each in parsed])
    values = joined(_for_rows(shares, [each.values for each in parsed]))
    spelling = next((each.format for each in parsed if each.format), None)
    column = _date_column(name, values, joined([each.values for each in parsed]), spelling)
    present = len(values) - column.missing
    if not present or not (forced or _tolerable(strays, stray_rows, present, column.distinct)):
        return None
    decided = [
        ColumnOptions(name, date_order=each.proves, missing=share.marks or None)
        for share, each in zip(shares, parsed, strict=True)
    ]
    if doubts := [(at, each.doubtful) for at, each in enumerate(parsed) if each.doubtful]:
        return Doubt(_ask_order(name, doubts[0][1], tuple(at for at, _ in doubts)), decided)
    notes = _stray_note(name, strays, stray_rows, "date")
    if any(each.serial_numbers for each in parsed):
        notes.append(
            f"Numbers among the dates in “{name}” were read as a spreadsheet's day counts."
        )
    return Typed(column, values, decided, notes)


def _parse_share(share: _Share) -> Numbers:
    if not share.piece.words.is_text:
        return Numbers(as_numpy(share.values))
    return parse_numbers(share.values, share.piece.options.decimal, share.piece.decimal_hint)


def _blank_marks(piece: Piece, numbers: NDArray[np.float64]) -> list[str]:
    """Makes a gap of each number that equals a mark, however spelt. Gives the marks it met."""
    if not (marks := piece.options.missing):
        return []
    values = parse_numbers(pa.array(marks), None, piece.options.decimal).values
    met = [mark for mark, value in zip(marks, values, strict=True) if value in numbers]
    numbers[np.isin(numbers, values)] = np.nan
    return met


def _for_rows(shares: list[_Share], parsed: list[NDArray[Any]]) -> list[NDArray[Any]]:
    return [s.piece.words.for_rows(values) for s, values in zip(shares, parsed, strict=True)]


def _distinct(values: NDArray[Any]) -> int:
    # Sorting is several times faster than the hash table in np.unique.
    ordered = np.sort(values)[: np.count_nonzero(values == values)]
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1 if len(ordered) else 0


def _strays(shares: list[_Share], unread: list[NDArray[np.bool_]]) -> tuple[list[str], int]:
    """The different values that are neither gaps nor readable, and how many rows hold them."""
    strays: dict[str, None] = {}
    rows = 0
    for share, mask in zip(shares, unread, strict=True):
        if mask.any():
            mask = mask & ~as_mask(share.values.is_null(nan_is_null=True))
            strays |= dict.fromkeys(map(str, pc.unique(share.values.filter(mask)).to_pylist()))
            rows += share.piece.words.count_rows(mask)
    return list(strays), rows


def _tolerable(strays: list[str], stray_rows: int, present: int, distinct: int) -> bool:
    if all(stray.lstrip("+-").lower() in ("inf", "infinity") for stray in strays):
        return True
    if distinct <= _FEW:
        return stray_rows == 1 and present >= 4 and 2 * distinct > present
    return stray_rows <= max(1, present / 20) or len(strays) <= 3


def _stray_note(name: str, strays: list[str], rows: int, kind: str) -> list[str]:
    if not strays:
        return []
    return [
        f"In “{name}”, what is not a {kind} counts as missing: "
        f"{quoted(*strays)} ({counted(rows, 'row')})."
    ]


def _spellings(
    shares: list[_Share], parsed: list[Numbers], distinct: int
) -> tuple[tuple[float, str], ...]:
    fractions = ((each.values > np.floor(each.values)).any() for each in parsed)
    if distinct > limits.CLASSES or (distinct > 50 and any(fractions)):
        return ()
    written: dict[float, str] = {}
    for share, each in zip(shares, parsed, strict=True):
        if share.piece.words.is_text:
            numbers, firsts = np.unique(each.values, return_index=True)
            texts = share.values.take(firsts).to_pylist()
            written = dict(zip(numbers.tolist(), texts, strict=True)) | written
    return tuple(
        (number, text)
        for number, text in written.items()
        if number == number and text != plain_number(number)
    )


def _date_column(
    name: str, values: NDArray[np.datetime64], seen: NDArray[np.datetime64], spelling: str | None
) -> Column:
    """`seen` holds the same dates as `values`, usually with far fewer repeats."""
    distinct = _distinct(seen[~np.isnat(seen)].view(np.int64))
    missing = int(np.count_nonzero(np.isnat(values)))
    return Column(name, "date", missing, distinct, date_format=spelling)


def _ask_decimal(name: str, example: str, uploads: tuple[int, ...]) -> Question:
    answers = tuple(
        Answer.setting(
            f"{example} is {plain_number(parse_numbers(pa.array([example]), mark).values[0])}"
            f" ({'with decimals' if mark in example else 'a whole number'})",
            ColumnOptions(name, decimal=mark),
        )
        for mark in (".", ",")
    )
    text = f"In “{name}”, is the mark in {example} a decimal mark or a thousands mark?"
    return Question("decimal-mark", name, text, answers, uploads)


def _ask_order(name: str, example: str, uploads: tuple[int, ...]) -> Question:
    answers = []
    for order in ("day-first", "month-first"):
        day = parse_dates(pa.array([example]), order).values[0].item()
        text = f"{example} is {day.day} {day:%B %Y}"
        answers.append(Answer.setting(text, ColumnOptions(name, date_order=order)))
    text = f"In “{name}”, does the day or the month come first in {example}?"
    return Question("date-order", name, text, tuple(answers), uploads)
