"""What every check is given. Test labels are removed here, before any check runs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.findings.neighbours import Outcome
from diagnostics.split import PARTS, Split
from diagnostics.splitting.cells import Floats, Ints, firsts, input_columns, numbered, quantities
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.truth import truth

SAMPLE = 5_000
OF_EACH_CLASS = 50
SAMPLE_CELLS = 5_000_000


@dataclass(frozen=True)
class Evidence:
    table: Table
    target: Target
    split: Split
    inputs: list[Column]
    # NaN in test.
    labels: Floats
    # The rows whose labels may be read, shuffled so that any beginning is a fair sample.
    visible: Ints

    @cached_property
    def sample(self) -> Ints:
        """Visible rows that are independent evidence about the label."""
        rows = self._first(self.visible, 20 * SAMPLE)
        units = numbered(self.split.units[rows])
        # The rows of a group count separately, unless the label belongs to the group as a whole.
        if self.split.plan.group is None or self.outcome(rows).left_within(units) < 0.1:
            rows = rows[firsts(units)]
        return self._first(rows, min(SAMPLE, SAMPLE_CELLS // max(len(self.inputs), 1)))

    def _first(self, rows: Ints, size: int) -> Ints:
        """The first `size` rows, topped up so that a rare class is not left out."""
        if not self.target.classes or len(rows) <= size:
            return rows[:size]
        turn = pd.Series(rows).groupby(self.labels[rows]).cumcount().to_numpy()
        kept = turn < min(OF_EACH_CLASS, size // len(self.target.classes))
        # Shuffled again, or the added rows of one class would all be neighbours.
        return np.random.default_rng(0).permutation(rows[kept | (np.arange(len(rows)) < size)])

    def outcome(self, rows: Ints) -> Outcome:
        return Outcome(self.labels[rows], is_class=bool(self.target.classes))

    def values(self, column: Column, rows: Ints) -> Floats:
        """Numbers and dates as they are, anything else numbered. NaN for a gap."""
        cells = self.table.frame[column.name]
        if column.type == "number":
            return quantities(cells)[rows]
        cells = cells.iloc[rows]
        if column.type == "date":
            return quantities(cells)
        return np.where(cells.isna(), np.nan, numbered(cells))


def gather(table: Table, target: Target, split: Split) -> Evidence:
    labels = truth(table, target).copy()
    labels[split.positions("test", "unlabelled")] = np.nan
    if target.beside:
        # A row is in a part for any of several labels, but is evidence only about those it has.
        lacking = np.isnan(labels) & (split.parts != PARTS.index("test"))
        split = replace(split, parts=np.where(lacking, PARTS.index("unlabelled"), split.parts))
    visible = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(labels)))
    return Evidence(table, target, split, input_columns(table, target, split.plan), labels, visible)
