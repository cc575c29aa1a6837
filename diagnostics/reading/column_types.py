"""Give every column of the stacked uploads its type."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.progress import Progress
from diagnostics.reading.labels import type_words
from diagnostics.reading.options import ColumnOptions, ReadOptions, overlay
from diagnostics.reading.quantities import type_quantity
from diagnostics.reading.sheet import Sheet
from diagnostics.reading.typed import Doubt, Piece, Typed
from diagnostics.reading.words import Words, holds

Choice = TypeVar("Choice")


def type_columns(
    names: Sequence[str],
    sheets: Sequence[Sheet],
    options: Sequence[ReadOptions],
    progress: Progress,
) -> dict[str, Typed]:
    typed: dict[str, Typed] = {}
    waiting: dict[str, list[Piece]] = {}
    large = sum(len(sheet.places) for sheet in sheets) > 100_000

    def release(name: str) -> None:
        # Where codes have replaced the text, the allocator would hold it while numbers pile up.
        if large and any(piece.words.codes is not None for piece in waiting[name]):
            pa.default_memory_pool().release_unused()

    def take(name: str) -> None:
        waiting[name] = [_take_piece(name, *each) for each in zip(sheets, options, strict=True)]
        release(name)

    def first_try(name: str) -> Typed:
        result = _type_column(name, waiting[name], sheets)
        release(name)
        if not result.waits:
            del waiting[name]
        return result

    with ThreadPoolExecutor(2) as pool:
        run = pool.map if large else map
        list(run(take, names))
        for name, result in zip(names, run(first_try, names), strict=True):
            typed[name] = result
            progress(len(typed) / len(names), "Working out the columns' types")

    # What a column cannot show, the rest of its file or the other uploads may.
    files = [_shown_by([each.decided[at] for each in typed.values()]) for at in range(len(sheets))]
    for name, pieces in waiting.items():
        column = _shown_by(typed[name].decided)
        hinted = [
            _with_hints(piece, overlay(column, file), sheet)
            for piece, file, sheet in zip(pieces, files, sheets, strict=True)
        ]
        typed[name] = _type_column(name, hinted, sheets)
        if not typed[name].question:
            typed[name].decided = [
                replace(found, date_order=found.date_order or piece.order_hint)
                if typed[name].column.type == "date"
                else replace(found, decimal=found.decimal or piece.decimal_hint)
                for found, piece in zip(typed[name].decided, hinted, strict=True)
            ]
    return typed


def _take_piece(name: str, sheet: Sheet, options: ReadOptions) -> Piece:
    cells = sheet.columns.pop(name, None)
    if cells is None:
        words = Words(pa.array([""]), np.zeros(len(sheet.places), np.uint8))
    else:
        words = Words.of(cells)
    own = options.column(name)
    return Piece(
        words,
        replace(
            own,
            decimal=own.decimal or options.decimal,
            date_order=own.date_order or options.date_order,
            missing=(*(options.missing or ()), *(own.missing or ())),
        ),
        holds_row_labels=name == sheet.label_column,
    )


def _type_column(name: str, pieces: list[Piece], sheets: Sequence[Sheet]) -> Typed:
    choices = [sheet.types.get(name) for sheet in sheets] + [p.options.type for p in pieces]
    kind = next(filter(None, reversed(choices)), None)
    pictures = [piece.words.values.type == pa.large_binary() for piece in pieces]
    if any(pictures) or kind == "image":
        if not all(pictures) or kind not in (None, "image"):
            message = f"“{name}” can only hold images if every upload is an archive of images."
            raise Refused(
                message if kind in (None, "image") else f"“{name}” holds images.", field="columns"
            )
        cells = [image for piece in pieces for image in piece.words.values.to_pylist()]
        column = Column(name, "image", 0, len(set(cells)))
        return Typed(column, np.array(cells, object), [ColumnOptions(name)] * len(pieces))
    if kind not in (None, "number", "date"):
        return type_words(name, pieces, kind)
    found = type_quantity(name, pieces, kind)
    if isinstance(found, Doubt):
        waiting = type_words(name, pieces, "text")
        return replace(waiting, question=found.question, decided=found.decided)
    if found is None and kind:
        raise Refused(f"No value in “{name}” can be read as a {kind}.", field="columns")
    return found or type_words(name, pieces, None)


def _with_hints(piece: Piece, shown: ReadOptions, sheet: Sheet) -> Piece:
    # A quoted "1,234" is as likely from a European spreadsheet, so the format settles only points.
    usual = (
        sheet.usual_decimal if piece.words.is_text and not holds(piece.words.values, ",") else None
    )
    mark = shown.decimal
    return replace(
        piece,
        # Outside text files, a point in a number is the format's own.
        decimal_hint=(mark or usual) if sheet.format == "text" else (usual or mark),
        order_hint=shown.date_order,
    )


def _shown_by(decided: Sequence[ColumnOptions]) -> ReadOptions:
    return ReadOptions(
        decimal=_agreed(each.decimal for each in decided),
        date_order=_agreed(each.date_order for each in decided),
    )


def _agreed(choices: Iterable[Choice | None]) -> Choice | None:
    made = {choice for choice in choices if choice is not None}
    return made.pop() if len(made) == 1 else None
