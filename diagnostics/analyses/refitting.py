"""Variants of one recipe, fitted on a split that is encoded once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from diagnostics.goal import Goal
from diagnostics.predictions import Outputs
from diagnostics.progress import Progress, between
from diagnostics.recipe import Recipe
from diagnostics.scoring import Scorer
from diagnostics.split import Part, Split
from diagnostics.table import Table
from diagnostics.training.threads import run_all
from diagnostics.training.threshold import choose_threshold
from diagnostics.training.workbench import Workbench


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    without: tuple[str, ...] = ()


def refit(
    table: Table,
    goal: Goal,
    split: Split,
    variants: Sequence[Variant],
    parts: tuple[Part, ...],
    progress: Progress,
) -> list[Outputs]:
    """Each variant's predictions on `parts`. The recipes all drop the same columns."""
    shared, classes = variants[0].recipe, goal.target.classes
    progress(0, "Preparing the columns")
    bench = Workbench.prepare(table, goal.target, split, shared.drop, shared.features)
    bench.shop.make_ahead(shared)
    scorer = Scorer.of(table, goal, split, ("train",))

    def threshold_of(variant: Variant, told: Progress) -> float | None:
        if len(variant.without) == len(bench.encoder.inputs):
            return None
        own = bench
        if variant.without:
            drop = (*shared.drop, *variant.without)
            own = Workbench.prepare(table, goal.target, split, drop, shared.features)
        return choose_threshold(own, variant.recipe, scorer.error_or_nan, told)

    def fit(variant: Variant, threshold: float | None) -> Outputs:
        fitted = bench.fit(variant.recipe, bench.rows("train"), without=variant.without).fitted
        said = bench.predict(replace(fitted, threshold=threshold), bench.rows(*parts))
        return Outputs(classes, said)

    thresholds: list[float | None] = [None] * len(variants)
    if shared.tune_threshold:
        # A threshold suits one model's probabilities, so each variant chooses its own.
        step = 0.8 / len(variants)
        thresholds = [
            threshold_of(variant, between(progress, at * step, (at + 1) * step))
            for at, variant in enumerate(variants)
        ]
        progress = between(progress, 0.8, 1)
    tasks = [partial(fit, *pair) for pair in zip(variants, thresholds, strict=True)]
    return run_all(tasks, progress=progress)
