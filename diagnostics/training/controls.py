"""What a run with synthesis is held against: itself without, and backgrounds it has not seen."""

from dataclasses import replace

import numpy as np

from diagnostics.predictions import Controls, PoolProbe, Predictions
from diagnostics.predictor.fitted import Fitted
from diagnostics.progress import Progress, between
from diagnostics.recipe import Recipe
from diagnostics.training.subsets import sample
from diagnostics.training.threads import run_all
from diagnostics.training.threshold import Error, choose_threshold
from diagnostics.training.workbench import Workbench

PROBED_ROWS = 1_000


def fit_controls(
    bench: Workbench, recipe: Recipe, fitted: Fitted, error: Error | None, progress: Progress
) -> Controls | None:
    """`fitted` is the run's own model."""
    if recipe.synthesis is None:
        return None
    plain, threshold = replace(recipe, synthesis=None, backgrounds=()), None
    if recipe.tune_threshold and error:
        threshold = choose_threshold(bench, plain, error, between(progress, 0, 0.8))
        progress = between(progress, 0.8, 1)

    def fit() -> Predictions:
        # Made as a kept fit is, so that it says exactly what a run without synthesis would.
        other = bench.fit(plain, bench.rows("train"), kept=True).fitted
        rows = bench.rows("train", "train_dev", "dev")
        return bench.predict(replace(other, threshold=threshold), rows)

    (without,) = run_all([fit], progress=progress, stage="Training without synthesis, to compare")
    return Controls(without, _probe_pool(bench, recipe, fitted))


def _probe_pool(bench: Workbench, recipe: Recipe, fitted: Fitted) -> PoolProbe | None:
    """One more copy of some training rows, made twice: only the backgrounds differ."""
    copies = bench.shop.copies_for(recipe)
    if not (copies and copies.copier.backgrounds):
        return None
    copier, rows = copies.copier, sample(bench.rows("train"), PROBED_ROWS)

    def predict(backgrounds: tuple[bytes, ...]) -> Predictions:
        other = replace(copier, backgrounds=backgrounds)
        features = bench.shop.encode_copy(other, rows, copier.plan.copies)
        return Predictions(bench.split.ids[rows], *fitted.predict(features, np.arange(len(rows))))

    used, kept_out = copier.backgrounds, copier.kept_out
    return PoolProbe(len(used), len(kept_out), predict(used), predict(kept_out))
