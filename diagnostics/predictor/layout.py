"""How one fit turns the shared features into the matrix that its model reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import (
    Floats,
    Ints,
    compiled,
    require,
    require_array,
    require_within,
)
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.features import Features, Sparse

# Scaled numbers stop here, so that no input can overflow a sum or a float32.
FAR_FOR_SUMS = 1e6
FAR_FOR_TREES = 1e30

# A `Sparse` and a `Layout` as the compiled loops take them.
_Sparse = tuple[Ints, NDArray[np.int32], Floats]
_Arrays = tuple[Ints, Floats, Floats, Ints, Ints, Ints, Ints]


@dataclass(frozen=True)
class Layout:
    """Numbers fill the first slots, then gap marks, categories and terms.

    Trees get one slot for each category column, and `codes` gives each code's rank. Other models
    get a slot for each category, and `codes` gives that slot. A slot of -1 is left out.
    """

    for_trees: bool
    width: int
    # Positions among the dense features.
    numbers: Ints
    gaps: Ints
    categories: Ints
    centres: Floats
    scales: Floats
    # Where each category column's codes start in `codes`.
    offsets: Ints
    codes: Ints
    terms: Ints

    @classmethod
    def blank(cls, encoder: Encoder) -> "Layout":
        """For a model that reads nothing."""
        none, terms = np.empty(0, np.int64), np.full(encoder.term_count, -1)
        return cls(False, 0, none, none, none, np.empty(0), np.empty(0), none, none, terms)

    def check(self, encoder: Encoder) -> None:
        for positions in (self.numbers, self.gaps, self.categories):
            require_array(positions, np.int64, (-1,), "feature positions")
            require_within(positions, 0, len(encoder.levels), "feature positions")
        require_array(self.centres, np.float64, self.numbers.shape, "centres")
        require_array(self.scales, np.float64, self.numbers.shape, "scales")
        require((self.scales > 0).all(), "scales")
        levels = encoder.levels[self.categories]
        require_array(self.offsets, np.int64, levels.shape, "category offsets")
        require(levels.all() and (self.offsets == levels.cumsum() - levels).all(), "categories")
        require_array(self.codes, np.int64, (levels.sum(),), "category codes")
        require_array(self.terms, np.int64, (encoder.term_count,), "terms")
        require_within(self.terms, -1, self.width, "terms")
        stop = len(self.codes) if self.for_trees else self.width
        require_within(self.codes, -1, stop, "category codes")
        coded = len(self.categories) if self.for_trees else (self.codes >= 0).sum()
        filled = len(self.numbers) + len(self.gaps) + coded + (self.terms >= 0).sum()
        require(self.width == filled, "width")

    @cached_property
    def _arrays(self) -> _Arrays:
        scaling = self.numbers, self.centres, self.scales
        return *scaling, self.categories, self.offsets, self.codes, self.terms

    def sparse(self, features: Features, rows: Ints) -> Sparse:
        arrays = features.dense, features.terms.arrays, self._arrays
        return Sparse(*_spread(rows, *arrays, self.gaps))

    def ranked(self, features: Features, rows: Ints) -> NDArray[np.float32]:
        return _rank(rows, features.dense, features.terms.arrays, self._arrays, self.width)


@compiled
def _spread(rows: Ints, dense: Floats, found: _Sparse, layout: _Arrays, gaps: Ints) -> _Sparse:
    term_starts, term_slots, term_values = found
    numbers, centres, scales, categories, offsets, codes, terms = layout
    room = len(rows) * (len(numbers) + len(gaps) + len(categories))
    for row in rows:
        room += term_starts[row + 1] - term_starts[row]
    starts = np.zeros(len(rows) + 1, np.int64)
    slots, values, end = np.empty(room, np.int32), np.empty(room), 0
    for place, row in enumerate(rows):
        for j in range(len(numbers)):
            scaled = (dense[row, numbers[j]] - centres[j]) / scales[j]
            slots[end] = j
            values[end] = 0.0 if scaled != scaled else min(max(scaled, -FAR_FOR_SUMS), FAR_FOR_SUMS)
            end += 1
        for j in range(len(gaps)):
            if np.isnan(dense[row, gaps[j]]):
                slots[end], values[end] = len(numbers) + j, 1.0
                end += 1
        for j in range(len(categories)):
            slot = codes[offsets[j] + int(dense[row, categories[j]])]
            if slot >= 0:
                slots[end], values[end] = slot, 1.0
                end += 1
        for at in range(term_starts[row], term_starts[row + 1]):
            if terms[term_slots[at]] >= 0:
                slots[end], values[end] = terms[term_slots[at]], term_values[at]
                end += 1
        starts[place + 1] = end
    return starts, slots[:end], values[:end]


@compiled
def _rank(
    rows: Ints, dense: Floats, found: _Sparse, layout: _Arrays, width: int
) -> NDArray[np.float32]:
    term_starts, term_slots, term_values = found
    numbers, centres, scales, categories, offsets, codes, terms = layout
    matrix = np.zeros((len(rows), width), np.float32)
    for place, row in enumerate(rows):
        for j in range(len(numbers)):
            scaled = (dense[row, numbers[j]] - centres[j]) / scales[j]
            matrix[place, j] = (
                np.sign(scaled) * FAR_FOR_TREES if abs(scaled) > FAR_FOR_TREES else scaled
            )
        for j in range(len(categories)):
            matrix[place, len(numbers) + j] = codes[offsets[j] + int(dense[row, categories[j]])]
        for at in range(term_starts[row], term_starts[row + 1]):
            if terms[term_slots[at]] >= 0:
                # In a few steps, because a booster tries a cut between every two values.
                matrix[place, terms[term_slots[at]]] = np.ceil(2 * term_values[at])
    return matrix
