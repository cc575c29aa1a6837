"""A column as its different values and a code for each row, so that each is judged once."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics.columns import plain_number
from diagnostics.reading.sheet import BLANK, letters, trimmed

Item = TypeVar("Item", bound=np.generic)
Mask = NDArray[np.bool_]
_BLOCK = 50_000


@dataclass(frozen=True)
class Words:
    # Trimmed text, or doubles from a format that stores them. They may repeat.
    values: pa.Array
    # None when there is one value for each row, because hardly any repeat.
    codes: NDArray[np.unsignedinteger] | None = None

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "Words":
        if cells.type != pa.string():
            return cls(cells.combine_chunks())
        top = cells.slice(0, 10_000)
        if len(pc.unique(top)) > 0.7 * len(top):
            return cls(_without_nul(trimmed(cells).combine_chunks()))
        encoded = cells.dictionary_encode().combine_chunks()
        codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
        return cls(_without_nul(pc.utf8_trim(encoded.dictionary, BLANK)), codes)

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    @property
    def is_text(self) -> bool:
        return bool(self.values.type == pa.string())

    def as_text(self) -> "Words":
        if self.is_text:
            return self
        numbers = self.values.to_numpy(zero_copy_only=False).tolist()
        texts = [plain_number(number) if number == number else "" for number in numbers]
        return Words(pa.array(texts, pa.string()), self.codes)

    def for_rows(self, of_values: NDArray[Item]) -> NDArray[Item]:
        return of_values if self.codes is None else of_values.take(self.codes)

    def count_rows(self, mask: Mask) -> int:
        return int(self.for_rows(mask).sum()) if mask.any() else 0

    def without(self, marks: Collection[str]) -> tuple[pa.Array, list[str]]:
        """The values with null for each of `marks`, and the marks that were found."""
        # Looking at last letters first is far quicker than hashing a million numbers.
        gaps = _empty_or_ending_in(self.values, [mark.encode()[-1] for mark in marks if mark])
        if not gaps.any():
            return self.values, []
        short = self.values.filter(gaps)
        found = pc.is_in(short, pa.array(list(marks), pa.string()))
        if not found.true_count:
            return self.values, []
        gaps[gaps] = as_mask(found)
        seen = set(pc.unique(short.filter(found)).to_pylist())
        return pc.if_else(gaps, None, self.values), sorted(seen - {""})


def _without_nul(values: pa.Array) -> pa.Array:
    """A NUL is read as a space, since Postgres can store it neither in text nor in JSON."""
    return values if letters(values).all() else pc.replace_substring(values, "\0", " ")


def _empty_or_ending_in(values: pa.Array, last_bytes: list[int]) -> Mask:
    if not len(text := letters(values).view(np.uint8)):
        return np.ones(len(values), bool)
    bounds = np.frombuffer(values.buffers()[1], np.int32, len(values) + 1, 4 * values.offset)
    wanted = np.zeros(256, bool)
    wanted[last_bytes] = True
    found: Mask = bounds[1:] == bounds[:-1]
    # In blocks, because NumPy widens every index to eight bytes and fresh memory is slow.
    for at in range(0, len(values), _BLOCK):
        found[at : at + _BLOCK] |= wanted.take(text.take(bounds[1:][at : at + _BLOCK] - 1))
    return found


def sample(values: pa.Array, size: int = 200) -> pa.Array:
    """Values from all along the column, without its gaps."""
    if len(values) <= size:
        return values.drop_null()
    if 2 * values.null_count > len(values):
        values = values.drop_null()
    return values.take(np.arange(0, len(values), max(len(values) // size, 1))).drop_null()


def may_hold_digits(values: pa.Array) -> bool:
    """Of any script. Far quicker than a pattern, which Arrow compiles anew for each column."""
    text = letters(values)
    return bool(((text < 0) | ((text >= ord("0")) & (text <= ord("9")))).any())


def holds(values: pa.Array, letter: str) -> bool:
    return ord(letter) in letters(values) and pc.match_substring(values, letter).true_count > 0


def matches(values: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(values, f"^(?:{pattern})$"))


def joined(arrays: list[NDArray[Item]]) -> NDArray[Item]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def as_mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.fill_null(False), bool)


def as_numpy(values: pa.Array) -> NDArray[Any]:
    return np.asarray(values.to_numpy(zero_copy_only=False, writable=True))
