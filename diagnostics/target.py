"""What is predicted. Free of pandas, because the prediction server imports it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Task = Literal["binary", "multiclass", "regression", "multilabel", "loss"]
# For a task beyond ours, each row's loss is scored as its miss from this column of zeros.
IDEAL_LOSS = "ideal loss"


@dataclass(frozen=True)
class Target:
    column: str
    task: Task
    # The one order that metrics, charts and probability columns share. Empty for a quantity.
    # For several labels, the names of their columns.
    classes: tuple[str, ...] = ()
    # For several labels, each as a target of its own, whose second class is its "yes".
    # `column` then only names them all together.
    labels: tuple["Target", ...] = ()
    # For one of several labels, the columns of the others.
    beside: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that holds an answer, and so is never an input."""
        return self.classes if self.labels else (self.column, *self.beside)

    def only(self, at: int) -> "Target":
        """One of several labels, for which the others are still no inputs."""
        return replace(self.labels[at], beside=self.classes[:at] + self.classes[at + 1 :])

    def spell(self, marks: Iterable[float]) -> dict[str, str | None]:
        """One row's several labels in the team's own words. NaN is a missing one."""
        return {
            label.column: None if math.isnan(mark) else label.classes[int(mark)]
            for label, mark in zip(self.labels, marks, strict=True)
        }
