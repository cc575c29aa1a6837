"""Give every column of the stacked uploads its type."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagnostics.columns import Column, ColumnType
from diagnostics.errors import Refused
from diagnostics.progress import Progress
from diagnostics.reading.labels import type_words
from diagnostics.reading.options import ColumnOptions, ReadOptions
from diagnostics.reading.quantities import type_quantity
from diagnostics.reading.sheet import Sheet
from diagnostics.reading.typed import Doubt, Piece, Typed
from diagnostics.reading.words import Words

Choice = TypeVar("Choice")


def type_columns(
    names: Sequence[str],
    sheets: Sequence[Sheet],
    options: Sequence[ReadOptions],
    progress: Progress,
) -> dict[str, Typed]:
    typed: dict[str, Typed] = {}
    doubtful: dict[str, tuple[list[Piece], ColumnType | None]] = {}
    for done, name in enumerate(names):
        progress(done / len(names), "Working out the columns' types")
        pieces = [_take_piece(name, *upload) for upload in zip(sheets, options, strict=True)]
        choices = [sheet.types.get(name) for sheet in sheets] + [p.options.type for p in pieces]
        kind = next(filter(None, reversed(choices)), None)
        typed[name] = _type_column(name, pieces, kind)
        if (question := typed[name].question) and question.code != "merge-labels":
            doubtful[name] = pieces, kind
        if len(pieces[0].words) > 100_000:
            # Arrow's allocator would hold on to the text that NumPy's arrays are replacing.
            pa.default_memory_pool().release_unused()

    # What a column cannot show, the rest of its file or the other uploads may.
    proofs = [[each.decided[at] for each in typed.values()] for at in range(len(sheets))]
    for name, (pieces, kind) in doubtful.items():
        hinted = [
            _with_hints(piece, own, [each for file in proofs for each in file], sheet)
            for piece, own, sheet in zip(pieces, proofs, sheets, strict=True)
        ]
        typed[name] = _type_column(name, hinted, kind)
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
        words = Words(pa.array([""]), np.zeros(len(sheet.places), np.int32))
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


def _type_column(name: str, pieces: list[Piece], kind: ColumnType | None) -> Typed:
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


def _with_hints(
    piece: Piece, own: list[ColumnOptions], everywhere: list[ColumnOptions], sheet: Sheet
) -> Piece:
    same = [each for each in everywhere if each.name == piece.options.name]
    # A quoted "1,234" is as likely from a European spreadsheet, so the format settles only points.
    usual = sheet.usual_decimal if piece.words.is_text and not _has_commas(piece) else None
    shown = _agreed(e.decimal for e in own) or _agreed(e.decimal for e in same)
    return replace(
        piece,
        # Outside text files, a point in a number is the format's own.
        decimal_hint=(shown or usual) if sheet.format == "text" else (usual or shown),
        order_hint=_agreed(e.date_order for e in own) or _agreed(e.date_order for e in same),
    )


def _has_commas(piece: Piece) -> bool:
    return bool(pc.match_substring(piece.words.values, ",").true_count)


def _agreed(choices: Iterable[Choice | None]) -> Choice | None:
    made = {choice for choice in choices if choice is not None}
    return made.pop() if len(made) == 1 else None
