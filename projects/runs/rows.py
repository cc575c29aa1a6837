"""A run's predictions, row by row, beside the inputs and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
import pandas as pd
from django.core.exceptions import PermissionDenied
from numpy.typing import NDArray

from diagnostics.columns import Cell
from diagnostics.split import Part
from diagnostics.thresholds import ProbabilityCurves, probability_curves
from diagnostics.truth import truth
from projects.datasets.seal import Seal, seal_on, sealed_ids
from projects.runs.actions import evaluation_of
from projects.runs.models import Run, TestLook

Label = str | float | dict[str, str | None]


@dataclass(frozen=True)
class PredictedRow:
    id: int
    inputs: dict[str, Cell]
    actual: Label
    predicted: Label
    probabilities: list[float] | None


class PredictedRows(Sequence[PredictedRow]):
    """Builds only the rows that are asked for, so that a page of a large part stays cheap."""

    def __init__(self, run: Run, ids: NDArray[np.int64], seal: Seal | None = None) -> None:
        """`ids` may be sealed rows if `seal` is given: an input may be another goal's target."""
        self._target, self._outputs = run.split.target, run.load_outputs()
        # A run carried from an earlier split has not predicted the training rows added since.
        self._ids = ids[np.isin(ids, self._outputs.predictions.ids)]
        self._table = run.split.dataset.load([*self._outputs.inputs, *self._target.columns])
        self._inputs = seal.over(self._table) if seal else self._table

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, at: int) -> PredictedRow: ...
    @overload
    def __getitem__(self, at: slice) -> list[PredictedRow]: ...
    def __getitem__(self, at: int | slice) -> PredictedRow | list[PredictedRow]:
        if isinstance(at, int):
            return self._build(self._ids[[at]])[0]
        return self._build(self._ids[at])

    def _build(self, ids: NDArray[np.int64]) -> list[PredictedRow]:
        said = self._outputs.predictions.of(ids)
        actual = truth(self._table, self._target)[
            self._table.frame.index.get_indexer(pd.Index(ids))
        ]
        columns = (
            ids.tolist(),
            self._inputs.rows(ids, self._outputs.inputs),
            self._labels(actual, self._target.classes),
            self._labels(said.values, self._outputs.classes),
            [None] * len(ids) if said.probabilities is None else said.probabilities.tolist(),
        )
        return [PredictedRow(*row) for row in zip(*columns, strict=True)]

    def _labels(self, values: NDArray[np.float64], classes: tuple[str, ...]) -> list[Label]:
        if self._target.labels:
            return list(map(self._target.spell, values.tolist()))
        return [classes[int(value)] if classes else value for value in values.tolist()]


def predicted_rows(run: Run, part: Part) -> PredictedRows:
    """Ignores the seal, so it is for checks that show nobody a label. Pages use `visible_rows`."""
    evaluation_of(run)
    return PredictedRows(run, run.split.load().ids_in(part))


def visible_rows(run: Run, part: Part) -> PredictedRows:
    """Whatever shows a part's labels reads through this."""
    evaluation_of(run)
    if part == "test" and run.split.dataset.shared:
        raise PermissionDenied("A shared task's test rows stay sealed, even after a look.")
    if part == "test" and not TestLook.objects.filter(run=run).exists():
        raise PermissionDenied(
            "The test set is sealed until your team spends its look on this run."
        )
    ids = run.split.load().ids_in(part)
    if part == "test":
        return PredictedRows(run, ids, seal_on(run.split.dataset))
    return PredictedRows(run, unsealed(run, ids))


def example_rows(run: Run) -> PredictedRows:
    """Dev rows whose inputs may be shown. Sealed ones come last, as they may be all there is."""
    evaluation_of(run)
    ids, seal = run.split.load().ids_in("dev"), seal_on(run.split.dataset)
    return PredictedRows(run, ids[np.argsort(np.isin(ids, seal.ids), kind="stable")], seal)


def unsealed(run: Run, ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """A later split may have taken some of a run's train and dev rows for test."""
    return ids[~np.isin(ids, sealed_ids(run.split.dataset))]


def curves_of(run: Run, positive: str | None = None) -> ProbabilityCurves | None:
    """ROC, precision-recall and calibration on dev, for one class against the rest."""
    goal = run.aim(evaluation_of(run).goal)
    table = run.split.dataset.load(goal.columns)
    return probability_curves(table, goal, run.split.load(), run.load_outputs(), positive)
