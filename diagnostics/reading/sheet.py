"""The two stages between a file and a typed table: a grid of cells, then named columns."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.columns import ColumnType
from diagnostics.errors import Refused
from diagnostics.reading.options import DecimalMark, ReadOptions
from diagnostics.reading.result import Format

BLANK = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"
# A table may have this many cells for each byte or value written, and in any case the second.
PADDING, _PADDED_CELLS = 20, 20_000_000


@dataclass(frozen=True)
class Row:
    place: int
    cells: list[str]
    # How many cells the file wrote, before short rows were padded.
    width: int

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass
class Grid:
    """Every record of a file as text: titles, notes and empty lines included."""

    columns: list[pa.ChunkedArray]
    widths: NDArray[np.int32]

    @classmethod
    def of(cls, rows: list[list[str]]) -> "Grid":
        width = max(map(len, rows), default=0)
        check_size(0, width)
        check_padding(len(rows) * width, sum(map(len, rows)))
        columns = [
            pa.chunked_array([[row[at] if at < len(row) else "" for row in rows]], pa.string())
            for at in range(width)
        ]
        return cls(columns, np.array([len(row) for row in rows], np.int32))

    def usual_width(self, places: NDArray[np.int64]) -> int:
        return int(np.median(self.widths[places[:: len(places) // 10_000 + 1]]))

    def rows(self, places: NDArray[np.int64]) -> list[Row]:
        """`places` ascend."""
        if not len(places):
            return []
        # Sliced first, because Arrow joins all of a column's chunks in order to take from it.
        first, wanted = int(places[0]), pa.array(places - places[0])
        span = int(places[-1]) - first + 1
        columns = [column.slice(first, span).take(wanted).to_pylist() for column in self.columns]
        return [
            Row(place, [cell.strip(BLANK) for cell in cells], int(self.widths[place]))
            for place, cells in zip(places.tolist(), zip(*columns, strict=True), strict=True)
        ]


@dataclass
class Sheet:
    """One upload's rows. Each step of reading adds what it decided and left out."""

    # Text, float64 or image bytes. Typing takes them out one by one, to free their memory.
    columns: dict[str, pa.ChunkedArray]
    # Each row's place in its file, counted from 0.
    places: NDArray[np.int64]
    format: Format = "text"
    decided: ReadOptions = field(default_factory=ReadOptions)
    notes: list[str] = field(default_factory=list)
    # What the format suggests, for numbers that do not show their own decimal mark.
    usual_decimal: DecimalMark | None = "."
    types: dict[str, ColumnType] = field(default_factory=dict)
    part_column: str | None = None
    # A first column with no name, which is how pandas and R write row labels.
    label_column: str | None = None
    sheets: tuple[str, ...] = ()
    members: tuple[str, ...] = ()


def letters(cells: pa.Array) -> NDArray[np.int8]:
    """The bytes behind the cells, and maybe a few more. Outside ASCII they are negative."""
    return np.frombuffer(cells.buffers()[2] or b"", np.int8)


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = [
        pc.utf8_trim(chunk, BLANK) if letters(chunk).min(initial=127) <= ord(" ") else chunk
        for chunk in column.chunks
    ]
    return pa.chunked_array(chunks, pa.string())


def filled_cells(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.not_equal(trimmed(column), ""))


def check_size(rows: int, columns: int) -> None:
    if rows > limits.ROWS:
        raise Refused(f"The table has too many rows; the limit is {limits.ROWS:,}.", field="file")
    if columns > limits.COLUMNS:
        raise Refused(
            f"The table has {columns:,} columns; the limit is {limits.COLUMNS:,}.", field="file"
        )


def check_padding(cells: int, written: int) -> None:
    """Short rows are filled out, so a small file could otherwise become a table of gigabytes."""
    if cells > max(PADDING * written, _PADDED_CELLS):
        raise Refused(
            f"Nearly all of the table would be empty: its rows are far shorter than its columns "
            f"are many. Such a table can have {_PADDED_CELLS:,} cells.",
            field="file",
        )


def column_names(written: Iterable[str], notes: list[str]) -> list[str]:
    """Tidy, never empty and never repeated."""
    spaced = (unicodedata.normalize("NFC", name).replace("\0", " ") for name in written)
    tidy = [" ".join(name.strip(BLANK).split()) for name in spaced]
    taken, names = set(tidy), dict[str, None]()
    for place, name in enumerate(tidy, 1):
        if not name or name in names:
            fresh = unused_name(name or f"column_{place}", taken)
            if name:
                notes.append(f"Another column is also named “{name}”; it is now “{fresh}”.")
            taken.add(name := fresh)
        names[name] = None
    return list(names)


def unused_name(name: str, taken: set[str]) -> str:
    fresh, number = name, 1
    while fresh in taken:
        number += 1
        fresh = f"{name}_{number}"
    return fresh
