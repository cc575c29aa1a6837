"""What a model said about rows. Every report is computed from these alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np
from numpy.typing import NDArray

from diagnostics import packing

FORMAT = 1


@dataclass(frozen=True)
class Predictions:
    """`ids` ascend. `values` are quantities, or positions in the target's classes.

    With several labels, each has a column: 1 or 0 in `values`, and the probability of yes.
    """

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

    def only(self, at: int) -> "Predictions":
        """One of several labels, as two classes."""
        yes = None if self.probabilities is None else self.probabilities[:, at]
        both = None if yes is None else np.column_stack([1 - yes, yes])
        return Predictions(self.ids, self.values[:, at], both)


@dataclass(frozen=True)
class SideFit:
    """The same recipe fitted again, predicting (a sample of) its own rows and held-out rows."""

    size: int
    repeat: int
    seen: Predictions
    held_out: Predictions

    def only(self, at: int) -> "SideFit":
        return replace(self, seen=self.seen.only(at), held_out=self.held_out.only(at))


@dataclass(frozen=True)
class PoolProbe:
    """Training rows mixed with the backgrounds that were used, and with those kept out."""

    used: int
    kept_out: int
    on_used: Predictions
    on_kept_out: Predictions


@dataclass(frozen=True)
class Controls:
    """What a run with synthesis is compared with. `without` is the same recipe with none."""

    without: Predictions
    pool: PoolProbe | None = None


@dataclass(frozen=True)
class Footprint:
    """What the predictor costs to serve. Latency is for one row, without the network."""

    latency_ms: float
    size_bytes: int
    memory_bytes: int
    # The part of both sizes that is a pretrained backbone, which a server holds only once.
    shared_bytes: int = 0


@dataclass(frozen=True)
class Baselines:
    """The product's own fixed models for one split, by name: "linear" and "boosting"."""

    classes: tuple[str, ...]
    predictions: dict[str, Predictions]
    # Train and dev rows pooled, each predicted by a fit that did not see it. Only when asked for.
    folds: dict[str, Predictions] = field(default_factory=dict)

    def only(self, at: int, classes: tuple[str, ...]) -> "Baselines":
        """One of several labels, whose no and yes are `classes`."""
        predictions, folds = (
            {name: said.only(at) for name, said in models.items()}
            for models in (self.predictions, self.folds)
        )
        return Baselines(classes, predictions, folds)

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
    # Only for a network per label: one shared network with the same settings, on unseen rows.
    # Those are the rows of `folds`, or else dev.
    shared: Predictions | None = None
    controls: Controls | None = None
    # A timing, so the one thing here that differs between two runs with the same seed.
    footprint: Footprint | None = field(default=None, compare=False)

    def only(self, at: int, classes: tuple[str, ...]) -> "Outputs":
        """One of several labels, whose no and yes are `classes`."""
        return Outputs(
            classes,
            self.predictions.only(at),
            self.inputs,
            half_data=self.half_data and self.half_data.only(at),
            curve=tuple(fit.only(at) for fit in self.curve),
            folds=tuple(fit.only(at) for fit in self.folds),
            few_rows=self.few_rows and self.few_rows.only(at),
            converged=self.converged,
            baselines=self.baselines and self.baselines.only(at, classes),
        )

    def save(self, file: IO[bytes]) -> None:
        packing.save(file, "run output", FORMAT, self)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Outputs":
        return packing.load(file, "run output", FORMAT, cls)


@dataclass(frozen=True)
class Predicted:
    """The first fields of `Outputs`, without the hundred arrays of a learning curve."""

    classes: tuple[str, ...]
    predictions: Predictions

    @classmethod
    def load(cls, file: IO[bytes]) -> "Predicted":
        return packing.load_part(file, "run output", FORMAT, cls)
