"""The further fits that a diagnosis rests on: half the data, a learning curve, and folds."""

from dataclasses import dataclass, replace

import numpy as np

from diagnostics.predictions import SideFit
from diagnostics.predictor.compiled import Ints
from diagnostics.recipe import Recipe
from diagnostics.training.subsets import curve_sizes, half_of, sample
from diagnostics.training.workbench import Workbench

REPEATS = 3
FEW_ROWS = 20
SEEN_ROWS = 5_000
HELD_OUT_ROWS = 20_000


@dataclass(frozen=True)
class Trial:
    rows: Ints
    held_out: Ints
    repeat: int = 0

    @property
    def seen(self) -> Ints:
        return sample(self.rows, SEEN_ROWS)

    def run(self, bench: Workbench, recipe: Recipe, threshold: float | None = None) -> SideFit:
        fitted = replace(bench.fit(recipe, self.rows).fitted, threshold=threshold)
        seen, held_out = bench.predict(fitted, self.seen), bench.predict(fitted, self.held_out)
        return SideFit(len(self.rows), self.repeat, seen, held_out)


def curve_rows(bench: Workbench) -> Ints:
    return sample(bench.rows("dev"), HELD_OUT_ROWS)


def smaller_trials(bench: Workbench, recipe: Recipe) -> tuple[Trial, Trial, list[Trial]]:
    """A few rows; half the rows; and the rest of the curve's sizes below the full one."""
    rows, held_out = bench.rows("train"), curve_rows(bench)
    half = half_of(len(rows))
    repeats = range(REPEATS if recipe.curve else 1)
    orders = [bench.sampler.order(rows, (recipe.seed, repeat)) for repeat in repeats]
    curve = [
        Trial(np.sort(orders[repeat][:size]), held_out, repeat)
        for size in (curve_sizes(len(rows))[:-1] if recipe.curve else ())
        for repeat in repeats
        if (size, repeat) != (half, 0)
    ]
    # One row from each unit, so that the few are not all one patient's.
    firsts = np.sort(np.unique(bench.split.units[orders[0]], return_index=True)[1])
    few = orders[0][firsts if len(firsts) >= FEW_ROWS else slice(None)][:FEW_ROWS]
    return (
        Trial(np.sort(few), rows[:0]),
        Trial(np.sort(orders[0][:half]), bench.rows("train_dev", "dev")),
        curve,
    )


def fold_trials(bench: Workbench) -> list[Trial]:
    """Seeded by the split, so that every run on it and its baselines share their folds."""
    folds = bench.sampler.folds(bench.rows("train", "dev"), (abs(bench.split.plan.seed),))
    return [Trial(*fold, repeat) for repeat, fold in enumerate(folds)]
