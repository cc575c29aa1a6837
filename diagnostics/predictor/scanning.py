"""Reads a large batch of JSON rows without making a Python object for each cell.

A program writes every row alike, so the bytes between two values repeat from row to row. The
scanner checks that they do, and finds where each value lies. It gives no value a meaning: msgspec
parses each column's distinct ones. Anything unusual is left for the ordinary decoder.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Cell
from diagnostics.limits import PREDICT_ROWS
from diagnostics.predictor.compiled import Ints, compiled

# With fewer rows, the work for each column costs more than the work for each cell saves.
FEWEST_ROWS = 100

_PARTS = {b" ": rb"[ \t\r\n]*+", b"STRING": rb'"(?:[^"\\]++|\\.)*+"', b"BARE": rb"[-+.0-9A-Za-z]++"}
_OPENING, _MEMBER, _NEXT_ROW, _CLOSING = (
    re.compile(re.sub(b"|".join(_PARTS), lambda found: _PARTS[found[0]], pattern))
    for pattern in (
        rb' \{ "rows" : \[ \{ (STRING) : (STRING|BARE)',
        rb" , (STRING) : (STRING|BARE)",
        rb" \} , \{ (STRING) : ",
        rb" \} \] \} ",
    )
)
_BARE = np.array([bool(re.match(_PARTS[b"BARE"], bytes([byte]))) for byte in range(256)])
_QUOTE, _BACKSLASH, _COMMA = b'"\\,'
_ONES, _ALL, _MIXER = map(np.uint64, (0x0101010101010101, 2**64 - 1, 0x9E3779B97F4A7C15))
# Values chosen to collide would otherwise take quadratic time.
_MOST_PROBES = 100


class Scanned(Sequence[dict[str, Cell]]):
    """Rows held by column: its distinct values, and for each row a position among them."""

    def __init__(self, names: list[str], values: list[list[Cell]], places: Ints) -> None:
        self.values = dict(zip(names, values, strict=True))
        self.places: dict[str, Ints] = dict(zip(names, places, strict=True))
        self._count: int = places.shape[1]

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, at: int) -> dict[str, Cell]: ...
    @overload
    def __getitem__(self, at: slice) -> list[dict[str, Cell]]: ...
    def __getitem__(self, at: int | slice) -> dict[str, Cell] | list[dict[str, Cell]]:
        if isinstance(at, slice):
            return [self[row] for row in range(self._count)[at]]
        return {name: self.values[name][places[at]] for name, places in self.places.items()}

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        return iter(self._rows)

    @cached_property
    def _rows(self) -> list[dict[str, Cell]]:
        columns = [map(self.values[n].__getitem__, at.tolist()) for n, at in self.places.items()]
        return [dict(zip(self.values, row, strict=True)) for row in zip(*columns, strict=True)]


def scan(data: bytes) -> Scanned | None:
    """The rows of `{"rows": [...]}`, if there are many, all flat and written alike."""
    if len(data) < FEWEST_ROWS * data.find(b"}") or not (member := _OPENING.match(data)):
        return None
    first, end, names, gaps = member.start(2), member.end(), [member[1]], []
    # A brace in a string can make one very wide row look like many.
    while (member := _MEMBER.match(data, end)) and end * FEWEST_ROWS < 2 * len(data):
        names.append(member[1])
        gaps.append((end, member.start(2) - end))
        end = member.end()
    if not (next_row := _NEXT_ROW.match(data, end)) or next_row[1] != names[0]:
        return None
    gaps.append((end, next_row.end() - end))
    shortest_row = sum(length + 1 for _, length in gaps)
    most_rows = min(PREDICT_ROWS, len(data) // shortest_row + 1)

    padded = data + bytes(16)
    # Overlapping, so that eight bytes can be read at once from any position.
    words = np.ndarray(len(data) + 8, "<u8", padded, strides=(1,))
    letters = np.frombuffer(padded, np.uint8)
    end, places, distinct = _find_values(letters, words, _BARE, first, np.array(gaps), most_rows)
    if not end or not _CLOSING.fullmatch(data, end):
        return None
    lists = _as_lists(letters, distinct, len(names))
    try:
        keys, values = msgspec.json.decode(b"[[%b],[%b]]" % (b",".join(names), lists.tobytes()))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return Scanned(keys, values, places)


@compiled
def _find_values(
    letters: NDArray[np.uint8],
    words: NDArray[np.uint64],
    bare: NDArray[np.bool_],
    first: int,
    gaps: Ints,
    most_rows: int,
) -> tuple[int, Ints, Ints]:
    """Where the last row's last value ends, or 0 to give up; each cell's place among its column's
    distinct values; and the column, start, length and place of each of those.

    `gaps` has the start and length of the bytes that follow each value of the first row. Indices
    are unsigned because Numba tests every signed one for being negative.
    """
    size, columns, at = len(letters) - 16, len(gaps), first
    places = np.empty((columns, most_rows), np.int64)
    distinct, found = np.empty((places.size, 4), np.int64), 0
    counts, entry = np.zeros(columns, np.int64), np.uint64(0)
    bits = 4
    while 1 << bits < 2 * places.size:
        bits += 1
    table = np.zeros((1 << bits) + _MOST_PROBES, np.uint32)

    def same(one: int, other: int, length: int) -> bool:
        differs = np.uint64(0)
        whole = (length - 1) >> 3 << 3
        for step in range(0, whole, 8):
            differs |= words[np.uint64(one + step)] ^ words[np.uint64(other + step)]
        last = words[np.uint64(one + whole)] ^ words[np.uint64(other + whole)]
        return bool((differs | (last << np.uint64(64 - 8 * (length - whole)))) == 0)

    def marks(word: np.uint64, letter: int) -> np.uint64:
        """Its lowest set bit is the top bit of the first byte that is this letter."""
        others = word ^ (_ONES * np.uint64(letter))
        return (others - _ONES) & ~others & (_ONES << np.uint64(7))

    def before(marked: np.uint64) -> np.uint64:
        """Every bit of the bytes before the first mark."""
        return ((marked & (~marked + np.uint64(1))) >> np.uint64(7)) - np.uint64(1)

    for row in range(most_rows):
        for column in range(columns):
            start, mixed = at, np.uint64(column)
            if letters[np.uint64(at)] == _QUOTE:
                at += 1
                while at < size:
                    word = words[np.uint64(at)]
                    plain = before(marks(word, _QUOTE) | marks(word, _BACKSLASH))
                    mixed = (mixed ^ (word & plain)) * _MIXER
                    mixed ^= mixed >> np.uint64(32)
                    at += int(np.int64(((plain & _ONES) * _ONES) >> np.uint64(56)))
                    if plain != _ALL:
                        if letters[np.uint64(at)] == _QUOTE:
                            break
                        mixed += letters[np.uint64(at + 1)]
                        at += 2
                at += 1
            else:
                while bare[letters[np.uint64(at)]]:
                    mixed = mixed * np.uint64(33) + letters[np.uint64(at)]
                    at += 1
            length = at - start
            if not length or at > size:
                return 0, places, distinct

            mixed += np.uint64(column << 32)
            home = np.int64((mixed * _MIXER) >> np.uint64(64 - bits))
            for slot in range(home, home + _MOST_PROBES):
                if not table[np.uint64(slot)]:
                    entry = np.uint64(found)
                    distinct[entry, 0], distinct[entry, 1] = column, start
                    distinct[entry, 2], distinct[entry, 3] = length, counts[column]
                    counts[column] += 1
                    found += 1
                    table[slot] = found
                    break
                entry = np.uint64(table[np.uint64(slot)] - 1)
                alike = distinct[entry, 0] == column and distinct[entry, 2] == length
                if alike and same(distinct[entry, 1], start, length):
                    break
            else:
                return 0, places, distinct
            places[column, row] = distinct[entry, 3]

            if at + gaps[column, 1] > size or not same(gaps[column, 0], at, gaps[column, 1]):
                return at if column == columns - 1 else 0, places[:, : row + 1], distinct[:found]
            at += gaps[column, 1]
    return 0, places, distinct


@compiled
def _as_lists(letters: NDArray[np.uint8], distinct: Ints, columns: int) -> NDArray[np.uint8]:
    """A JSON list of each column's values, with commas between the lists."""
    ends = np.zeros(columns + 1, np.int64)
    for entry in range(len(distinct)):
        ends[distinct[entry, 0] + 1] += distinct[entry, 2] + 1
    for column in range(columns):
        ends[column + 1] += ends[column] + 2
    text = np.empty(ends[columns], np.uint8)
    for entry in range(len(distinct)):
        column, start, length = distinct[entry, 0], distinct[entry, 1], distinct[entry, 2]
        at = ends[column]
        text[at] = _COMMA if distinct[entry, 3] else ord("[")
        for step in range(length):
            text[np.uint64(at + 1 + step)] = letters[np.uint64(start + step)]
        ends[column] += length + 1
    for column in range(columns):
        text[ends[column]], text[ends[column] + 1] = ord("]"), _COMMA
    return text[:-1]
