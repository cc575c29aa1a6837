"""Which words of a text point to its label, and which to what was predicted.

They are judged from the training rows, not from the model, so any model's errors can be shown.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from diagnostics.metrics.rows import Floats
from diagnostics.tallying.examples.example import Lean

_WORD = re.compile(r"(\w+)")
# How many standard errors a word must lean by, and how many words are marked on each side.
_TELLING = 2.5
_MOST = 5
# How many times more common a word must be on its side than on the other.
_TIMES = 3


class Words:
    """The words of one column's training rows."""

    def __init__(self, texts: Sequence[str]) -> None:
        found = [_words_in(text) for text in texts]
        self._places = {word: at for at, word in enumerate(sorted(set().union(*found)))}
        self._present = self._matrix(found)
        self._rows = np.asarray(self._present.sum(axis=0)).ravel()
        self._rarity = sparse.diags_array(np.log((1 + len(texts)) / (1 + self._rows)) + 1)
        self._vectors = self._unit(self._present)

    def distances(self, text: str) -> Floats:
        """To each training text: 0 for the same words, 1 for none in common."""
        vector = self._unit(self._matrix([_words_in(text)])).toarray().ravel()
        return np.asarray(1 - self._vectors @ vector)

    def leans(self, side: Floats) -> Floats:
        """Each word's link to `side`, in standard errors. Rows where it is NaN do not count."""
        counted = ~np.isnan(side)
        if counted.sum() < 2 or not (variance := side[counted].var()):
            return np.zeros(len(self._places))
        centred = np.where(counted, side - side[counted].mean(), 0)
        rows = self._present.T @ counted.astype(float)
        spread = np.sqrt(np.maximum(variance * rows * (1 - rows / counted.sum()), 1e-12))
        high, low = (self._present.T @ (half / half.sum()) for half in (centred > 0, centred < 0))
        # A word that only a row or two hold says nothing, and nor does one that both sides use.
        telling = (rows >= 3) & (np.maximum(high, low) >= _TIMES * np.minimum(high, low))
        return np.where(telling, self._present.T @ centred / spread, 0)

    def marked(self, text: str, leans: Floats) -> tuple[tuple[str, Lean], ...]:
        """`leans` are positive towards the prediction."""
        known = {w: leans[self._places[w]] for w in sorted(_words_in(text)) if w in self._places}
        ranked = sorted(known, key=known.__getitem__)
        marks: dict[str, Lean] = {w: "label" for w in ranked[:_MOST] if known[w] < -_TELLING}
        marks |= {w: "prediction" for w in ranked[-_MOST:] if known[w] > _TELLING}
        pieces: list[tuple[str, Lean]] = []
        for piece in filter(None, _WORD.split(text)):
            lean = marks.get(piece.casefold(), "")
            if pieces and not lean and not pieces[-1][1]:
                piece = pieces.pop()[0] + piece
            pieces.append((piece, lean))
        return tuple(pieces)

    def _matrix(self, found: Sequence[set[str]]) -> sparse.csr_array:
        rows = [[self._places[word] for word in words if word in self._places] for words in found]
        places = np.fromiter((place for row in rows for place in row), np.int64)
        starts = np.cumsum([0, *map(len, rows)])
        shape = len(rows), len(self._places)
        return sparse.csr_array((np.ones(len(places)), places, starts), shape=shape)

    def _unit(self, present: sparse.csr_array) -> sparse.csr_array:
        weighted = present @ self._rarity
        lengths = np.sqrt(np.asarray(weighted.multiply(weighted).sum(axis=1)).ravel())
        return sparse.diags_array(1 / np.maximum(lengths, 1e-12)) @ weighted


def _words_in(text: str) -> set[str]:
    return {word.casefold() for word in _WORD.findall(text)}
