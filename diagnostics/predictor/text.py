"""Free text as TF-IDF over words and pairs of words."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Ints, compiled, require, require_array
from diagnostics.predictor.features import Sparse

Hashes = NDArray[np.uint64]

# Chinese and Japanese put no spaces between words, so each character is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Accents and the vowel signs of Indic scripts are part of a word, though not of `\w`.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_SIGNS = "!?$£€%\u2600-\u27bf\U0001f300-\U0001faff"
# What a character is: between words, part of one, a word by itself, or the end of a text.
_BETWEEN, _PART, _ALONE, _END = range(4)
# No text holds a capital once its case is folded.
_SEPARATOR = "Z"

# The length of each text's vector. At 1, a whole text would weigh no more than one scaled
# number, and the default regularisation would leave every model of text underfitted.
LENGTH = 3.0


def terms_in(text: str | None) -> list[str]:
    folded = _fold(text)
    starts, ends, _ = _words_of([folded])
    words = [folded[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    del words[-1]
    return words + list(map(" ".join, pairwise(words)))


@dataclass(frozen=True)
class Vocabulary:
    """Its last slot marks a text with no known term, which would otherwise be near to all."""

    terms: tuple[str, ...]
    idf: Floats

    def __post_init__(self) -> None:
        require_array(self.idf, np.float64, (self.width,), "term weights")
        require((self.idf > 0).all(), "term weights")

    @property
    def width(self) -> int:
        return len(self.terms) + 1

    @cached_property
    def _table(self) -> tuple[Hashes, Ints]:
        """Terms by a 64-bit hash. Fewer than one unknown word in 10**14 passes for a known one."""
        size = 1 << (3 * self.width).bit_length()
        table = np.zeros(size, np.uint64), np.full(size, -1, np.int64)
        _look_up(_words_of(self.terms)[2], *table, self.width, True)
        return table

    def encode(self, texts: Sequence[str | None], first_slot: int) -> Sparse:
        found = _look_up(_words_of(map(_fold, texts))[2], *self._table, self.width, False)
        found.sort()
        return Sparse(*_weigh(found, len(texts), self.idf, first_slot))


def _fold(text: str | None) -> str:
    return unicodedata.normalize("NFKC", text or "").casefold()


def _words_of(folded: Iterable[str]) -> tuple[Ints, Ints, Hashes]:
    joined = _SEPARATOR.join([*folded, ""]).encode("utf-32-le", "surrogatepass")
    return _words(np.frombuffer(joined, "<u4"), _kinds())


@cache
def _kinds() -> NDArray[np.uint8]:
    kinds = np.full(sys.maxunicode + 1, _BETWEEN, np.uint8)
    every = np.arange(len(kinds), dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    # A later rule overrides an earlier one.
    rules = (_ALONE, _SIGNS), (_PART, rf"\w{_MARKS}"), (_ALONE, _UNSPACED), (_END, _SEPARATOR)
    for kind, members in rules:
        for run in re.finditer(f"[{members}]+", every):
            kinds[run.start() : run.end()] = kind
    return kinds


@compiled
def _words(letters: NDArray[np.uint32], kinds: NDArray[np.uint8]) -> tuple[Ints, Ints, Hashes]:
    """Where each word starts and ends, and its hash. The end of a text is a word with hash 0."""
    starts, ends = np.empty(len(letters), np.int64), np.empty(len(letters), np.int64)
    hashes, count, at = np.empty(len(letters), np.uint64), 0, 0
    while at < len(letters):
        kind, start, mixed = kinds[letters[at]], at, np.uint64(0)
        # The last letter ends a text, so no word runs past it.
        while at == start or (kind == _PART and kinds[letters[np.uint64(at)]] == _PART):
            mixed = (mixed + letters[np.uint64(at)]) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
            at += 1
        starts[count], ends[count] = start, at
        hashes[count] = np.uint64(0) if kind == _END else max(mixed, np.uint64(1))
        count += kind != _BETWEEN
    return starts[:count], ends[:count], hashes[:count]


@compiled
def _look_up(words: Hashes, keys: Hashes, slots: Ints, width: int, filling: bool) -> Ints:
    """For each known word or pair in each text, the text's position times `width`, plus its slot.

    When `filling`, each text is one term, and enters the table with its position as its slot.
    """
    found, count, mask = np.empty(2 * len(words), np.int64), 0, np.uint64(len(keys) - 1)
    text, count_before, previous = 0, 0, np.uint64(0)
    for at in range(len(words)):
        word = words[at]
        if word == 0:
            if count == count_before:
                found[count] = text * width + width - 1
                count += 1
            text, count_before = text + 1, count
        else:
            for is_pair in range(2 if previous else 1):
                key = word + previous * np.uint64(0xD6E8FEB86659FD93) if is_pair else word
                place = key & mask
                while keys[place] != key and slots[place] >= 0:
                    place = (place + np.uint64(1)) & mask
                if not filling:
                    found[count] = text * width + slots[place]
                    count += slots[place] >= 0
                # Only the whole of a term enters, and only once, so the table cannot fill.
                elif words[at + 1] == 0 and is_pair == (previous != 0) and text < width - 1:
                    keys[place], slots[place] = key, text
        previous = word
    return found[:count]


@compiled
def _weigh(
    found: Ints, texts: int, idf: Floats, first_slot: int
) -> tuple[Ints, NDArray[np.int32], Floats]:
    starts = np.zeros(texts + 1, np.int64)
    slots, values = np.empty(len(found), np.int32), np.empty(len(found))
    at, end = 0, 0
    for text in range(texts):
        squares, origin = 0.0, text * len(idf)
        while at < len(found) and found[at] < origin + len(idf):
            first = at
            while at < len(found) and found[at] == found[first]:
                at += 1
            slot = found[first] - origin
            # A square root damps repeats as the usual logarithm does, and rounds alike everywhere.
            slots[end], values[end] = first_slot + slot, np.sqrt(at - first) * idf[slot]
            squares += values[end] * values[end]
            end += 1
        for cell in range(starts[text], end):
            values[cell] = values[cell] * LENGTH / np.sqrt(squares)
        starts[text + 1] = end
    return starts, slots[:end], values[:end]
