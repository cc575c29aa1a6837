"""Predictions for training rows from fits that did not see them. Only jobs import this."""

from dataclasses import replace
from functools import partial

import numpy as np

from diagnostics.predictions import Outputs, Predictions
from diagnostics.progress import Progress, silent
from diagnostics.recipe import Recipe
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.training.side_fits import Trial
from diagnostics.training.threads import run_all
from diagnostics.training.workbench import Workbench


def out_of_sample(
    table: Table,
    target: Target,
    split: Split,
    recipe: Recipe | None,
    outputs: Outputs,
    progress: Progress = silent,
) -> Outputs:
    """The run's own predictions for held-out rows, and its recipe's out of fold for train.

    A model repeats the labels it was trained on, right or wrong. With no recipe to fit again,
    training rows get no prediction.
    """
    held_out = np.intersect1d(split.ids_in("train_dev", "dev"), outputs.predictions.ids)
    parts = [outputs.predictions.of(held_out)]
    if recipe and outputs.classes == target.classes:
        bench = Workbench.prepare(table, target, split, recipe.drop, recipe.features)
        bench.shop.make_ahead(recipe)
        folds = bench.sampler.folds(bench.rows("train"), (recipe.seed,))
        fits = [partial(Trial(*fold).run, bench, recipe, outputs.threshold) for fold in folds]
        stage = "Predicting each training row from a fit that has not seen it"
        parts += [fit.held_out for fit in run_all(fits, progress=progress, stage=stage)]
    return replace(outputs, predictions=Predictions.pooled(parts))
