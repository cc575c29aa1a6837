from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np

from diagnostics import packing
from diagnostics.columns import Column
from diagnostics.predictor.compiled import Floats, require
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.fitted import Fitted
from diagnostics.predictor.graph import Graph
from diagnostics.predictor.rows import RowReader, Rows
from diagnostics.target import Target

FORMAT = 1


@dataclass(frozen=True)
class Answer:
    # For several labels, each row maps their columns to the answers.
    predictions: list[str] | list[float] | list[dict[str, str | None]]
    # Rows by the target's classes. None for a quantity.
    probabilities: Floats | None
    warnings: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Every shape and index is checked when one is made, so also when one is loaded."""

    target: Target
    encoder: Encoder
    fitted: Fitted | Graph
    # The table's other columns, which a row may carry without a warning.
    ignored: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.fitted.check(self.encoder, len(self.target.classes))
        several = isinstance(self.fitted, Fitted) and self.fitted.several
        wanted = [2] * len(self.target.classes) if several else []
        require([len(it.classes) for it in self.target.labels] == wanted, "labels")

    @property
    def inputs(self) -> tuple[Column, ...]:
        return self.encoder.inputs

    @property
    def pretrained(self) -> bool:
        return bool(self.encoder.backbones)

    @property
    def rows_at_once(self) -> int:
        """For a job. Each call to an uploaded model has the time limit of a request."""
        images, rows = (4, 2_000) if isinstance(self.fitted, Graph) else (100, 5_000)
        return images if self.encoder.names("image") else rows

    @cached_property
    def _reader(self) -> RowReader:
        return RowReader(self.encoder, self.ignored)

    @cached_property
    def _labels(self) -> dict[float, str]:
        return {float(position): label for position, label in enumerate(self.target.classes)}

    def predict_rows(self, rows: Rows) -> Answer:
        """Refuses a bad row by its column and its position, counted from 0."""
        cells, warnings = self._reader.read(rows)
        if isinstance(self.fitted, Graph):
            values, probabilities = self.fitted.predict(self.encoder, cells)
        else:
            features = self.encoder.encode(cells)
            values, probabilities = self.fitted.predict(features, np.arange(len(features.dense)))
        if probabilities is None:
            return Answer(values.tolist(), None, warnings)
        if self.target.labels:
            return Answer(list(map(self.target.spell, values.tolist())), probabilities, warnings)
        return Answer(list(map(self._labels.__getitem__, values.tolist())), probabilities, warnings)

    def save(self, file: IO[bytes]) -> None:
        packing.save(file, "predictor", FORMAT, self)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Predictor":
        return packing.load(file, "predictor", FORMAT, cls)
