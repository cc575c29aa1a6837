"""Joins predictions to the labels, weights and groups of their rows, by row id."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from diagnostics.goal import Goal, Metric
from diagnostics.metrics.measuring import Measured, error_of, measure, sums_by_group
from diagnostics.metrics.rows import Floats, Rows, Undefined, deal_lumps
from diagnostics.predictions import Predictions
from diagnostics.split import PARTS, Part, Split
from diagnostics.table import Table
from diagnostics.truth import has_label, truth

UNSEALED: tuple[Part, ...] = ("train", "train_dev", "dev")


@dataclass(frozen=True)
class Scorer:
    """The labelled rows of some parts of a split. It holds no label of any other part."""

    metric: Metric
    ids: NDArray[np.int64]
    parts: NDArray[np.int8]
    labelled: Rows

    @classmethod
    def of(
        cls, table: Table, goal: Goal, split: Split, parts: tuple[Part, ...] = UNSEALED
    ) -> "Scorer":
        metric, in_split = goal.metric, split.positions(*parts)
        in_table = table.frame.index.get_indexer(split.ids[in_split])  # type: ignore[arg-type]
        actual = truth(table, goal.target)[in_table]
        # A later version of the table may have lost a row, or its label.
        known = (in_table >= 0) & has_label(actual)
        in_split, in_table = in_split[known], in_table[known]
        weights, groups = np.ones(len(in_table)), np.zeros(len(in_table), np.intp)
        if metric.weight is not None:
            weights = np.nan_to_num(table.frame[metric.weight].to_numpy(np.float64)[in_table])
        if metric.group is not None:
            groups = table.labels(metric.group).cat.codes.to_numpy()[in_table].astype(np.intp)
        units, lumps = split.units[in_split], deal_lumps(split.units)[in_split]
        rows = Rows(goal.target.classes, actual[known], None, None, weights, groups, units, lumps)
        return cls(metric, split.ids[in_split], split.parts[in_split], rows)

    def inside(self, *parts: Part) -> NDArray[np.bool_]:
        return np.isin(self.parts, [PARTS.index(part) for part in parts])

    def only(self, keep: NDArray[np.bool_]) -> "Scorer":
        return Scorer(self.metric, self.ids[keep], self.parts[keep], self.labelled.where(keep))

    def on(self, *parts: Part) -> "Scorer":
        return self.only(self.inside(*parts))

    def covered_by(self, predictions: Predictions) -> "Scorer":
        covered = np.isin(self.ids, predictions.ids)
        return self if covered.all() else self.only(covered)

    def rows(self, predictions: Predictions, classes: tuple[str, ...]) -> Rows:
        """The rows that have a prediction. `classes` are the model's own, matched by name."""
        scorer = self.covered_by(predictions)
        rows, said = scorer.labelled, predictions.of(scorer.ids)
        if classes == rows.classes:
            return replace(rows, predicted=said.values, probabilities=said.probabilities)
        names = tuple(dict.fromkeys([*rows.classes, *classes]))
        position = np.array([names.index(name) for name in classes])
        probabilities: Floats | None = None
        if said.probabilities is not None:
            probabilities = np.zeros((len(rows), len(names)))
            probabilities[:, position] = said.probabilities
        predicted = position[said.values.astype(np.intp)].astype(np.float64)
        return replace(rows, classes=names, predicted=predicted, probabilities=probabilities)

    def measure(self, predictions: Predictions, classes: tuple[str, ...]) -> Measured | None:
        """None when there are no rows or the metric is undefined on them."""
        try:
            return measure(self.metric, self.rows(predictions, classes))
        except Undefined:
            return None

    def error(self, predictions: Predictions, classes: tuple[str, ...]) -> float | None:
        """As `measure`, without the interval."""
        try:
            return error_of(self.metric, self.rows(predictions, classes))
        except Undefined:
            return None

    def error_or_nan(self, predictions: Predictions) -> float:
        """For a model that is being fitted here, and so has the target's own classes."""
        error = self.error(predictions, self.labelled.classes)
        return np.nan if error is None else error

    def why_undefined(self, predictions: Predictions, classes: tuple[str, ...]) -> str | None:
        try:
            error_of(self.metric, self.rows(predictions, classes))
        except Undefined as reason:
            return str(reason)
        return None

    def left_out(self, predictions: Predictions, classes: tuple[str, ...]) -> str | None:
        """The groups or classes that an average skips, such as "2 classes"."""
        rows = self.rows(predictions, classes)
        averaged = sums_by_group(self.metric, rows)
        if skipped := len(np.unique(rows.groups)) - len(averaged):
            return f"{skipped} group{'s' if skipped > 1 else ''}"
        if self.metric.average == "macro" or self.metric.name == "balanced_accuracy":
            # Each averaged class holds three sums.
            skipped = len(rows.classes) - max(len(sums.right) // 3 for _, sums in averaged)
        if rows.has_several_labels:
            return f"{skipped} label{'s' if skipped > 1 else ''}" if skipped else None
        return f"{skipped} class{'es' if skipped > 1 else ''}" if skipped else None
