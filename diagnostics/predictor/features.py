"""Rows as numbers: what the encoder makes, and every model starts from."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Sparse:
    """Compressed rows: row i has `values` at `slots`, from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    slots: NDArray[np.int32]
    values: Floats

    @classmethod
    def empty(cls, rows: int) -> "Sparse":
        return cls(np.zeros(rows + 1, np.int64), _NO_SLOTS, _NO_VALUES)

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    @property
    def arrays(self) -> tuple[Ints, NDArray[np.int32], Floats]:
        return self.starts, self.slots, self.values

    def beside(self, other: "Sparse") -> "Sparse":
        """Each row followed by the same row of `other`, whose slots must all be higher."""
        if not self.slots.size:
            return other
        places = np.repeat(self.starts[1:], np.diff(other.starts))
        return Sparse(
            self.starts + other.starts,
            np.insert(self.slots, places, other.slots),
            np.insert(self.values, places, other.values),
        )

    def squared_lengths(self) -> Floats:
        return _squared_lengths(self.starts, self.values)

    def check(self, width: int, what: str) -> None:
        require_array(self.starts, np.int64, (-1,), what)
        require_array(self.slots, np.int32, (-1,), what)
        require_array(self.values, np.float64, self.slots.shape, what)
        require_within(self.starts, 0, len(self.slots) + 1, what)
        require(self.rows >= 0 and (np.diff(self.starts) >= 0).all(), f"order of {what}")
        require_within(self.slots, 0, width, what)


@dataclass(frozen=True)
class Features:
    """`dense` holds numbers, with NaN for a gap, and category codes. `terms` holds TF-IDF."""

    dense: Floats
    terms: Sparse


_NO_SLOTS = np.empty(0, np.int32)
_NO_VALUES = np.empty(0)


@compiled
def _squared_lengths(starts: Ints, values: Floats) -> Floats:
    lengths = np.zeros(len(starts) - 1)
    for row in range(len(lengths)):
        for at in range(starts[row], starts[row + 1]):
            lengths[row] += values[at] * values[at]
    return lengths
