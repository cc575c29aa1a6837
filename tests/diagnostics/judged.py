"""Rows, ladders and runs written by hand, so that tests of the judging fit no model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.evaluation import evaluate
from diagnostics.gaps import Ladder, Level
from diagnostics.goal import Goal, Metric, Reference
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.measuring import Measured
from diagnostics.metrics.rows import Rows, deal_lumps
from diagnostics.predictions import Baselines, Outputs, Predictions
from diagnostics.recipe import Recipe
from diagnostics.report import Floor
from diagnostics.split import PARTS, Split, SplitPlan
from diagnostics.table import Table
from diagnostics.target import Target

CLASSES = ("no", "yes")


def rows_of(
    actual, predicted, classes=CLASSES, *, chances=None, weights=None, groups=None, units=None
):
    n = len(actual)
    units = np.arange(n) if units is None else np.asarray(units)
    return Rows(
        classes,
        np.asarray(actual, float),
        None if predicted is None else np.asarray(predicted, float),
        chances,
        np.ones(n) if weights is None else weights,
        np.zeros(n, int) if groups is None else np.asarray(groups),
        units,
        deal_lumps(units),
    )


def ladder_of(
    reference, train, train_dev, dev, *, n=1_000_000, baseline=None, half=None, on_dev=None
):
    """Errors in percent, each measured on `n` rows."""

    def rung(percent, seed):
        return None if percent is None else Measured.of(Draws.of_rate(percent / 100, n, seed), n)

    def level(percent):
        return None if percent is None else Level.stated(Reference(percent / 100))

    stated, held_out = level(reference), rung(dev, 3) if train_dev is None else rung(train_dev, 2)
    fixed = Floor("baseline", "the boosting baseline")
    return Ladder(
        rung(train, 1),
        rung(train_dev, 2),
        rung(dev, 3),
        reference=stated,
        dev_reference=level(on_dev) or stated,
        baselines=() if baseline is None else (Level(fixed, rung(baseline, 4), "boosting"),),
        half_data_cost=None if half is None else rung(half, 5).draws - held_out.draws,
    )


@dataclass
class Sitting:
    """A table whose labels alternate, split into blocks of the given sizes."""

    table: Table
    split: Split
    goal: Goal

    @classmethod
    def of(cls, reference=None, **sizes):
        parts = np.repeat([PARTS.index(part) for part in sizes], list(sizes.values()))
        ids = np.arange(len(parts))
        frame = pd.DataFrame({"label": pd.Categorical.from_codes(ids % 2, CLASSES)})
        table = Table(frame, (Column("label", "category", 0, 2),))
        references = () if reference is None else (Reference(reference),)
        goal = Goal(Target("label", "binary", CLASSES), Metric("accuracy"), references)
        return cls(table, Split(SplitPlan(), ids, parts.astype(np.int8), ids), goal)

    def run(self, **wrong):
        """Outputs that are wrong on so many first rows of each part, or on a slice of it."""
        said = self.split.ids % 2
        for part, rows in wrong.items():
            said[self.split.positions(part)[rows if isinstance(rows, slice) else slice(rows)]] ^= 1
        chances = np.where(said[:, None] == [0, 1], 0.8, 0.2)
        return Outputs(CLASSES, Predictions(self.split.ids, said.astype(float), chances))

    def aiming(self, **changes):
        return replace(self, goal=replace(self.goal, **changes))

    def report(self, outputs, recipe=None, findings=(), **baselines):
        fixed = Baselines(CLASSES, {name: it.predictions for name, it in baselines.items()})
        recipe = recipe or Recipe()
        return evaluate(self.table, self.goal, self.split, recipe, outputs, fixed, findings)
