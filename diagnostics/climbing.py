"""Measures a run's ladder from its stored predictions."""

from dataclasses import replace

import numpy as np

from diagnostics.gaps import Ladder, Level
from diagnostics.goal import Goal
from diagnostics.metrics.draws import Draws
from diagnostics.predictions import Baselines, Outputs, Predictions
from diagnostics.report import Floor
from diagnostics.scoring import Scorer
from diagnostics.split import Split

# With fewer dev rows than this, or fewer of one scored class, dev alone settles very little.
SMALL_DEV = 200
SMALL_CLASS = 30
RISK_OF_SHIFT = 0.01


def needs_folds(scorer: Scorer, split: Split) -> bool:
    """Whether dev is too small for a verdict, and alike enough to train to be pooled with it."""
    plan, metric = split.plan, scorer.metric
    if "train_dev" in split.sizes or plan.time is not None or plan.source is not None:
        return False
    dev = scorer.on("dev").labelled
    if len(dev) < SMALL_DEV:
        return True
    if dev.has_several_labels:
        # Every label gets a verdict of its own, whatever the average.
        no, yes = ((dev.actual == side).sum(axis=0) for side in (0, 1))
        return bool(min(no.min(), yes.min()) < SMALL_CLASS or (no + yes).min() < SMALL_DEV)
    by_class = metric.name == "balanced_accuracy" or metric.average in ("binary", "macro")
    if not by_class:
        return False
    counts = np.bincount(dev.actual.astype(np.intp), minlength=len(dev.classes))
    if metric.positive is not None and metric.name != "roc_auc":
        return bool(counts[dev.classes.index(metric.positive)] < SMALL_CLASS)
    return bool(counts[np.unique(scorer.labelled.actual).astype(np.intp)].min() < SMALL_CLASS)


def climb(
    scorer: Scorer, goal: Goal, outputs: Outputs, baselines: Baselines, guessing: float
) -> Ladder:
    train, train_dev, dev = (
        scorer.on(part).measure(outputs.predictions, outputs.classes)
        for part in ("train", "train_dev", "dev")
    )
    has_train_dev = bool(scorer.inside("train_dev").any())
    held_out = scorer.on("train_dev" if has_train_dev else "dev")
    ours, theirs = goal.bayes_proxy("training"), goal.bayes_proxy("target")
    if not has_train_dev:
        # There is one distribution, so a level measured on either part holds for both.
        ours = theirs = ours or theirs
    reference = Level.stated(ours) if ours else None
    return Ladder(
        train=train,
        train_dev=train_dev,
        dev=dev,
        reference=reference,
        dev_reference=Level.stated(theirs) if theirs and theirs is not ours else reference,
        baselines=_levels(held_out, baselines.predictions, baselines.classes),
        half_data_cost=_half_data_cost(held_out, outputs),
        guessing=guessing,
        dev_differs=has_train_dev,
    )


def climb_out_of_fold(
    ladder: Ladder, scorer: Scorer, outputs: Outputs, baselines: Baselines
) -> Ladder | None:
    """The ladder with train and dev pooled for its last rung, unless dev proves harder."""
    pool = scorer.on("train", "dev")
    said = Predictions.pooled([fold.held_out for fold in outputs.folds])
    pooled = pool.measure(said, outputs.classes)
    if pooled is None:
        return None
    if ladder.dev and (ladder.dev.draws - pooled.draws).estimate(RISK_OF_SHIFT).above_zero:
        return None
    levels = _levels(pool, baselines.folds, baselines.classes) or ladder.baselines
    return replace(ladder, dev=pooled, baselines=levels)


def _levels(
    scorer: Scorer, models: dict[str, Predictions], classes: tuple[str, ...]
) -> tuple[Level, ...]:
    return tuple(
        Level(Floor("baseline", f"the {name} baseline"), measured, name)
        for name, predictions in models.items()
        if (measured := scorer.measure(predictions, classes))
    )


def _half_data_cost(held_out: Scorer, outputs: Outputs) -> Draws | None:
    if outputs.half_data is None:
        return None
    both = held_out.covered_by(outputs.half_data.held_out)
    half = both.measure(outputs.half_data.held_out, outputs.classes)
    whole = both.measure(outputs.predictions, outputs.classes)
    return half.draws - whole.draws if half and whole else None
