"""The product's own two models. They bound the best possible error from above, and are quick."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from diagnostics.predictions import Baselines, Predictions
from diagnostics.predictor.compiled import Ints
from diagnostics.progress import Progress, silent
from diagnostics.recipe import Recipe
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.training.side_fits import fold_trials
from diagnostics.training.threads import run_all
from diagnostics.training.workbench import Workbench

# Rows times features times classes. Past this, a sample of the rows is fitted.
_WORK = 30_000_000
_TREES = 400


def fit_baselines(
    table: Table,
    target: Target,
    split: Split,
    *,
    drop: Sequence[str],
    folds: bool = False,
    progress: Progress = silent,
) -> Baselines:
    bench = Workbench.prepare(table, target, split, drop)
    recipes = {"boosting": _booster(bench), "linear": Recipe("linear")}
    trials = [(bench.rows("train"), split.positions("train", "train_dev", "dev", "test"))]
    trials += [(fold.rows, fold.held_out) for fold in (fold_trials(bench) if folds else ())]
    tasks = [partial(_fit, bench, recipe, *rows) for recipe in recipes.values() for rows in trials]
    results = iter(run_all(tasks, progress=progress, stage="Fitting the baselines"))
    fits = {name: [next(results) for _ in trials] for name in recipes}
    return Baselines(
        target.classes,
        {name: found[0] for name, found in fits.items()},
        {name: Predictions.pooled(found[1:]) for name, found in fits.items() if found[1:]},
    )


def _fit(bench: Workbench, recipe: Recipe, rows: Ints, asked: Ints) -> Predictions:
    most = max(5_000, _WORK // ((len(bench.encoder.levels) + 10) * _outputs(bench)))
    if len(rows) > most:
        rows = np.sort(bench.sampler.order(rows, (0,))[:most])
    return bench.predict(bench.fit(recipe, rows).fitted, asked)


def _booster(bench: Workbench) -> Recipe:
    """Each round grows a tree for every class, so many classes get fewer and bolder rounds."""
    rows = len(bench.rows("train"))
    rounds = int(np.clip(_TREES // _outputs(bench), 8, 60))
    return Recipe(
        "boosting",
        {
            "max_iter": rounds,
            "learning_rate": min(0.4, (10 if rows >= 1_000 else 6) / rounds),
            "max_leaf_nodes": int(np.clip(rows // 150, 6, 31)),
            "min_samples_leaf": int(np.clip(rows // 30, 2, 20)),
            "l2_regularization": 1.0,
            "max_bins": 255 if len(bench.encoder.levels) <= 50 else 31,
            "early_stopping": rows >= 2_000,
            "n_iter_no_change": 6,
        },
    )


def _outputs(bench: Workbench) -> int:
    return len(bench.target.classes) if bench.target.task in ("multiclass", "multilabel") else 1
