"""What a model said about rows. Every report is computed from these alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import IO

import numpy as np
from numpy.typing import NDArray

from diagnostics import packing

FORMAT = 1


@dataclass(frozen=True)
class Predictions:
    """`ids` ascend. `values` are quantities, or positions in the target's classes."""

    ids: NDArray[np.int64]
    values: NDArray[np.float64]
    probabilities: NDArray[np.float64] | None = None

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"]) -> "Predictions":
        """Predictions for different rows, such as those of folds, as one."""
        ids = np.concatenate([part.ids for part in parts])
        order = np.argsort(ids)
        values = np.concatenate([part.values for part in parts])[order]
        shares = [part.probabilities for part in parts if part.probabilities is not None]
        return cls(ids[order], values, np.concatenate(shares)[order] if shares else None)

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
class Footprint:
    """What the predictor costs to serve. Latency is for one row, without the network."""

    latency_ms: float
    size_bytes: int
    memory_bytes: int


@dataclass(frozen=True)
class Baselines:
    """The product's own fixed models for one split, by name: "linear" and "boosting"."""

    classes: tuple[str, ...]
    predictions: dict[str, Predictions]
    # Train and dev rows pooled, each predicted by a fit that did not see it. Only when asked for.
    folds: dict[str, Predictions] = field(default_factory=dict)

    def save(self, file: IO[bytes]) -> None:
        packing.save(file, "set of baselines", FORMAT, self)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Baselines":
        return packing.load(file, "set of baselines", FORMAT, cls)


@dataclass(frozen=True)
class Outputs:
    """All that one run leaves behind besides its predictor, enough to score it under any goal."""

    classes: tuple[str, ...]
    # Every labelled row of the split, test included.
    predictions: Predictions
    # The columns that the model reads.
    inputs: tuple[str, ...] = ()
    # Fitted on half the training rows. It predicts all of train-dev and dev.
    half_data: SideFit | None = None
    # By size, then repeat. Every fit predicts the same dev rows.
    curve: tuple[SideFit, ...] = ()
    # Train and dev rows pooled, each predicted by a fit that did not see it.
    folds: tuple[SideFit, ...] = ()
    # A tree with no limits, fitted on about 20 training rows. It has no held-out rows.
    few_rows: SideFit | None = None
    # Training loss by iteration, for models that have iterations.
    losses: tuple[float, ...] = ()
    early_stopping: bool = False
    # False when the optimiser was still improving as it ran out of iterations.
    converged: bool = True
    # The second class is predicted above this probability. None takes the likeliest class.
    threshold: float | None = None
    notes: tuple[str, ...] = ()
    # Only for a run that leaves columns out: the baselines fitted again without them.
    baselines: Baselines | None = None
    # A timing, so the one thing here that differs between two runs with the same seed.
    footprint: Footprint | None = field(default=None, compare=False)

    def save(self, file: IO[bytes]) -> None:
        packing.save(file, "run output", FORMAT, self)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Outputs":
        return packing.load(file, "run output", FORMAT, cls)
