"""Chooses a decision threshold on training rows, each predicted by a fit that did not see it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from diagnostics.predictions import Predictions, SideFit
from diagnostics.predictor.compiled import Ints
from diagnostics.progress import Progress
from diagnostics.recipe import Recipe
from diagnostics.training.side_fits import Trial
from diagnostics.training.threads import run_all
from diagnostics.training.workbench import Workbench

Error = Callable[[Predictions], float]
"""The goal's error on some predictions: lower is better, and NaN is undefined."""

_QUANTILES = np.linspace(0, 1, 51)


def choose_threshold(
    bench: Workbench, recipe: Recipe, error: Error, progress: Progress
) -> float | None:
    """None when no threshold does better than taking the likelier class."""
    folds = bench.sampler.folds(bench.rows("train"), (recipe.seed,))
    if not folds:
        return None
    tasks = [partial(Trial(*fold).run, bench, recipe) for fold in folds]
    fits = run_all(tasks, progress=progress, stage="Choosing the decision threshold")
    return _best_cut(bench, fits, bench.rows("train"), error)


def cut_folds(
    bench: Workbench, trials: Sequence[Trial], fits: Sequence[SideFit], error: Error
) -> list[SideFit]:
    """Each fold under a threshold chosen on the others. The run's own has seen their labels."""
    decided = []
    for trial, fit in zip(trials, fits, strict=True):
        others = [other for other in fits if other is not fit]
        cut = _best_cut(bench, others, trial.rows, error) or 0.5
        decided.append(replace(fit, seen=_under(cut, fit.seen), held_out=_under(cut, fit.held_out)))
    return decided


def _under(cut: float, said: Predictions) -> Predictions:
    assert said.probabilities is not None
    return replace(said, values=(said.probabilities[:, 1] > cut).astype(float))


def _best_cut(bench: Workbench, fits: Sequence[SideFit], rows: Ints, error: Error) -> float | None:
    """`rows` are those that the fits held out between them."""
    pooled = Predictions.pooled([fit.held_out for fit in fits])
    assert pooled.probabilities is not None
    scores, labels = pooled.probabilities[:, 1], bench.labels[rows]
    # Each class's own quantiles, so that a rare one is searched as finely as a common one.
    marks = [np.quantile(scores[labels == label], _QUANTILES) for label in np.unique(labels)]
    edges = np.unique(np.concatenate([*marks, [0, 1]]))
    candidates = np.append(0.5, (edges[:-1] + edges[1:]) / 2)
    # Of thresholds that do equally well, the nearest to a half wins.
    candidates = candidates[np.argsort(np.abs(candidates - 0.5), kind="stable")]
    errors = [error(_under(cut, pooled)) for cut in candidates]
    best = int(np.argmin(np.nan_to_num(errors, nan=np.inf, posinf=np.inf)))
    return float(candidates[best]) if best else None
