"""How much one column says about another, without fitting a model.

Sort the rows by the column and see how much neighbours differ, against how much any two rows do.
What is left is 0 when the column settles the matter and about 1 when it says nothing. The rows
must come shuffled, so that ties fall in random order.
"""

import numpy as np
import pandas as pd

from diagnostics.splitting.cells import Floats, Ints


class Outcome:
    def __init__(self, values: Floats, *, is_class: bool) -> None:
        self.is_class = is_class
        if is_class:
            self.values = values
            counts = np.unique(values, return_counts=True)[1]
            self.chance = float(1 - ((counts / max(len(values), 1)) ** 2).sum())
            self._unavoidable = len(counts) - 1
            # Only rows of different classes are evidence, so a rare class gives little.
            self.weight = len(values) * self.chance
        else:
            # Ranks, so that a few outliers do not decide. Gaps rank last.
            self.values = pd.Series(values).rank(na_option="bottom").to_numpy().astype(np.float64)
            self.chance = float(2 * self.values.var()) if len(values) else 0
            self._unavoidable = len(values) - 1
            self.weight = len(values) - np.unique(self.values, return_counts=True)[1].max(initial=0)

    def left_by(self, column: Floats) -> float:
        steps = self._steps(column.argsort(kind="stable"))
        if not self.chance:
            return 1
        return max(float(steps.sum()) - self._unavoidable, 0) / len(steps) / self.chance

    def left_within(self, sets: Ints) -> float:
        """The same, counting only neighbours in one set."""
        order = sets.argsort(kind="stable")
        steps = self._steps(order)[np.diff(sets[order]) == 0]
        return float(steps.mean()) / self.chance if len(steps) and self.chance else 1

    def shows_a_link(self, left: float, at_least: float) -> bool:
        """Whether `at_least` was explained, and more than sampling noise would."""
        return bool(1 - left >= max(at_least, 4 / np.sqrt(max(self.weight, 1))))

    def _steps(self, order: Ints) -> Floats:
        steps = np.diff(self.values[order])
        return (steps != 0).astype(np.float64) if self.is_class else steps**2
