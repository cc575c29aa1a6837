"""One run: the fit that is kept and served, and the side fits that explain it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from diagnostics.errors import Refused
from diagnostics.knobs import check_recipe
from diagnostics.predictions import Outputs, Predictions, SideFit
from diagnostics.predictor import Predictor, measure
from diagnostics.predictor.compiled import Ints
from diagnostics.predictor.fitted import Fitted
from diagnostics.progress import Progress, between, silent
from diagnostics.recipe import Recipe
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.training.controls import fit_controls
from diagnostics.training.side_fits import Trial, curve_rows, fold_trials, smaller_trials
from diagnostics.training.subsets import sample
from diagnostics.training.threads import cores, run_all
from diagnostics.training.threshold import Error, choose_threshold, cut_folds
from diagnostics.training.workbench import Fit, Workbench

_CHECKED_ROWS = 1_000
_MEASURED_ROWS = 10
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Trained:
    predictor: Predictor
    outputs: Outputs


class Mismatch(Exception):
    """The predictor does not repeat the estimator it was copied from: a fault in this package."""


def train(
    table: Table,
    target: Target,
    split: Split,
    recipe: Recipe,
    *,
    folds: bool = False,
    error: Error | None = None,
    progress: Progress = silent,
) -> Trained:
    """`error` is needed only by a recipe that tunes its threshold."""
    recipe = check_recipe(recipe, target.task)
    progress(0, "Preparing the columns")
    bench = Workbench.prepare(table, target, split, recipe.drop, recipe.features)
    threshold, begun = None, 0.3 if recipe.synthesis else 0.05
    bench.shop.make_ahead(recipe, between(progress, 0.05, begun))
    if recipe.tune_threshold:
        if error is None:
            raise TypeError("Tuning a threshold needs `error`.")
        threshold = choose_threshold(bench, recipe, error, between(progress, begun, 0.5))
        begun = 0.5

    ended = 0.8 if recipe.synthesis else 0.98
    few, half, curve = smaller_trials(bench, recipe)
    in_turn = fold_trials(bench) if folds else []
    trials = [half, *curve, *in_turn]
    # Side fits take a core each. The main fit may use more only if there are too few of them.
    threads = cores() if len(trials) == 1 else 1
    tasks: list[Callable[[], Trained | SideFit]] = [
        partial(_main_fit, table, bench, recipe, threshold, threads),
        partial(few.run, bench, Recipe("tree", seed=recipe.seed)),
        *(partial(trial.run, bench, recipe, threshold) for trial in trials),
    ]
    main, *others = run_all(
        tasks,
        costs=[1.5 * len(bench.rows("train")), *(len(trial.rows) for trial in [few, *trials])],
        progress=between(progress, begun, ended),
        stage="Training",
    )
    assert isinstance(main, Trained) and isinstance(main.predictor.fitted, Fitted)
    few_rows, half_data, *rest = (fit for fit in others if isinstance(fit, SideFit))
    fold_fits = rest[len(curve) :]
    if recipe.tune_threshold and error:
        fold_fits = cut_folds(bench, in_turn, fold_fits, error)
    sample_ids = split.ids[sample(bench.rows("train"), _MEASURED_ROWS)]
    outputs = replace(
        main.outputs,
        few_rows=few_rows,
        half_data=half_data,
        curve=_curve(bench, main.outputs, half_data, rest[: len(curve)]) if recipe.curve else (),
        folds=tuple(fold_fits),
        controls=fit_controls(
            bench, recipe, main.predictor.fitted, error, between(progress, ended, 0.98)
        ),
        shared=_shared_rival(bench, recipe, in_turn, between(progress, 0.98, 1)),
        footprint=measure(main.predictor, table.rows(sample_ids, main.outputs.inputs)),
    )
    progress(1, "Trained")
    return Trained(main.predictor, outputs)


def _main_fit(
    table: Table, bench: Workbench, recipe: Recipe, threshold: float | None, threads: int
) -> Trained:
    fit = bench.fit(recipe, bench.rows("train"), threads=threads, kept=True)
    rows = bench.split.positions("train", "train_dev", "dev", "test")
    _check_against_estimator(bench, recipe, fit, sample(rows, _CHECKED_ROWS))
    inputs = tuple(column.name for column in bench.encoder.inputs)
    ignored = tuple(column.name for column in table.columns if column.name not in inputs)
    fitted = replace(fit.fitted, threshold=threshold)
    outputs = Outputs(
        bench.target.classes,
        bench.predict(fitted, rows),
        inputs,
        losses=tuple(loss * fitted.scale**2 for loss in fit.learnt.losses()),
        early_stopping=fit.learnt.early_stopping,
        converged=fit.learnt.converged,
        threshold=threshold,
        notes=(*bench.notes, *fit.learnt.notes, *_notes(bench.target, recipe, fit, threshold)),
    )
    return Trained(Predictor(bench.target, bench.encoder, fitted, ignored), outputs)


def _shared_rival(
    bench: Workbench, recipe: Recipe, folds: list[Trial], progress: Progress
) -> Predictions | None:
    """It costs about as much as one more label, so every network per label is held against it."""
    if not (bench.target.labels and recipe.model == "mlp") or recipe.params.get("shared"):
        return None
    rival = replace(recipe, params=recipe.params | {"shared": True})
    trials = folds or [Trial(bench.rows("train"), bench.rows("dev"))]
    tasks = [partial(trial.run, bench, rival) for trial in trials]
    fits = run_all(tasks, progress=progress, stage="Training one shared network, to compare")
    return Predictions.pooled([fit.held_out for fit in fits])


def _check_against_estimator(bench: Workbench, recipe: Recipe, fit: Fit, rows: Ints) -> None:
    fitted = fit.fitted
    values, probabilities = fitted.predict(bench.features, rows)
    if probabilities is None:
        found = (values - fitted.centre) / fitted.scale
    else:
        found = probabilities[:, fitted.present]
    assert fit.learnt.expected is not None
    expected = fit.learnt.expected(rows).reshape(found.shape)
    slack = _TOLERANCE + np.spacing(abs(fitted.centre)) / fitted.scale
    agree = np.isclose(found, expected, rtol=_TOLERANCE, atol=slack) | np.isnan(expected)
    if not (agree.all() and np.isfinite(found).all()):
        if recipe.model == "kernel":
            # Its weights can be so large and so nearly cancel that the order of a sum decides.
            raise Refused(
                "With these settings, rounding errors decide the kernel's answers. "
                "Try a lower C or degree, or “scale” for gamma.",
                field="params",
            )
        worst = np.nanmax(np.abs(found - expected))
        raise Mismatch(f"The stored model differs from scikit-learn's by up to {worst:.3g}.")


def _curve(
    bench: Workbench, main: Outputs, half: SideFit, others: list[SideFit]
) -> tuple[SideFit, ...]:
    """The main fit and the one on half the data are points of the curve already."""
    whole, ids = Trial(bench.rows("train"), curve_rows(bench)), bench.split.ids
    seen, held_out = main.predictions.of(ids[whole.seen]), main.predictions.of(ids[whole.held_out])
    reused = [
        replace(half, held_out=half.held_out.of(held_out.ids)),
        SideFit(len(whole.rows), 0, seen, held_out),
    ]
    return tuple(sorted(others + reused, key=lambda fit: (fit.size, fit.repeat)))


def _notes(target: Target, recipe: Recipe, fit: Fit, threshold: float | None) -> list[str]:
    notes = []
    if absent := [name for at, name in enumerate(target.classes) if at not in fit.fitted.present]:
        names = ", ".join(f"“{name}”" for name in absent)
        notes.append(f"The model can never predict a class with no training rows: {names}.")
    if not fit.learnt.converged:
        notes.append(
            "Training ran out of iterations before it had settled. "
            "A higher max_iter may fit the training rows better."
        )
    if recipe.params.get("early_stopping") is True and not fit.learnt.early_stopping:
        notes.append("Early stopping was not used: it needs more rows, or another optimiser.")
    if threshold is not None:
        notes.append(
            f"“{target.classes[1]}” is predicted when its probability is above {threshold:.3g}. "
            "That did best on training rows held out in turn."
        )
    elif recipe.tune_threshold:
        notes.append("No decision threshold did better than taking the likelier class.")
    return notes
