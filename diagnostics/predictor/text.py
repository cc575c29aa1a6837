"""Free text as TF-IDF over words and pairs of words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from diagnostics.predictor.compiled import Floats, require, require_array
from diagnostics.predictor.features import Sparse

# Chinese and Japanese put no spaces between words, so each character is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Accents and the vowel signs of Indic scripts are part of a word, though not of `\w`.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_SIGNS = "!?$£€%\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = re.compile(f"(?:[^\\W{_UNSPACED}]+|[{_MARKS}])+|[{_UNSPACED}{_SIGNS}]")

# The length of each text's vector. At 1, a whole text would weigh no more than one scaled
# number, and the default regularisation would leave every model of text underfitted.
LENGTH = 3.0


def terms_in(text: str | None) -> list[str]:
    words = _TOKEN.findall(unicodedata.normalize("NFKC", text or "").casefold())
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
    def _slots(self) -> dict[str, int]:
        return {term: slot for slot, term in enumerate(self.terms)}

    def encode(self, texts: Sequence[str | None], first_slot: int) -> Sparse:
        known, width = self._slots, self.width
        found: list[int] = []
        for row, text in enumerate(texts):
            start = row * width
            cells = [start + slot for slot in map(known.get, terms_in(text)) if slot is not None]
            found += cells or [start + width - 1]
        distinct, counts = np.unique(np.array(found, np.int64), return_counts=True)
        rows, slots = np.divmod(distinct, width)
        # A square root damps repeats as the usual logarithm does, and rounds alike everywhere.
        values = np.sqrt(counts) * self.idf[slots]
        lengths = np.sqrt(np.bincount(rows, values * values))
        return Sparse(
            np.searchsorted(rows, np.arange(len(texts) + 1)),
            (slots + first_slot).astype(np.int32),
            values * LENGTH / lengths[rows],
        )
