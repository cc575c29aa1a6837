"""What a model said about rows. Every report is computed from these alone."""

from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Predictions:
    """`ids` ascend. `values` are quantities, or positions in the target's classes."""

    ids: NDArray[np.int64]
    values: NDArray[np.float64]
    probabilities: NDArray[np.float64] | None = None

    def of(self, ids: NDArray[np.int64]) -> "Predictions":
        at = np.searchsorted(self.ids, ids)
        probabilities = None if self.probabilities is None else self.probabilities[at]
        return Predictions(self.ids[at], self.values[at], probabilities)


@dataclass(frozen=True)
class SideFit:
    """The same recipe fitted again, predicting (a sample of) its own rows and held-out rows."""

    size: int
    repeat: int
    seen: Predictions
    held_out: Predictions


@dataclass(frozen=True)
class Outputs:
    """All that one run leaves behind besides its predictor, enough to score it under any goal."""

    classes: tuple[str, ...]
    # Every labelled row of the split, test included.
    predictions: Predictions
    # The columns that the model reads.
    inputs: tuple[str, ...] = ()
    half_data: SideFit | None = None
    curve: tuple[SideFit, ...] = ()
    # Train and dev rows pooled, each predicted by a fit that did not see it.
    folds: tuple[SideFit, ...] = ()
    # Training loss by iteration, for models that have iterations.
    losses: tuple[float, ...] = ()
    early_stopping: bool = False
    notes: tuple[str, ...] = ()

    def save(self, file: IO[bytes]) -> None:
        raise NotImplementedError

    @classmethod
    def load(cls, file: IO[bytes]) -> "Outputs":
        raise NotImplementedError


@dataclass(frozen=True)
class Baselines:
    """The product's own fixed models for one split, by name: "linear" and "boosting"."""

    classes: tuple[str, ...]
    predictions: dict[str, Predictions]

    def save(self, file: IO[bytes]) -> None:
        raise NotImplementedError

    @classmethod
    def load(cls, file: IO[bytes]) -> "Baselines":
        raise NotImplementedError
