"""What is lost when a model is trained without some of its columns."""

from itertools import accumulate

from diagnostics.analyses.plans import AblationPlan
from diagnostics.analyses.refitting import Variant, refit
from diagnostics.analyses.results import (
    Ablation,
    Effect,
    largest_first,
    step_by_step,
    tell_largest,
)
from diagnostics.errors import Refused
from diagnostics.goal import Goal
from diagnostics.progress import Progress, silent
from diagnostics.recipe import Recipe
from diagnostics.scoring import Scorer
from diagnostics.split import Split
from diagnostics.table import Table


def ablate(
    table: Table,
    goal: Goal,
    split: Split,
    recipe: Recipe,
    plan: AblationPlan,
    progress: Progress = silent,
) -> Ablation:
    names, singly = [it.name for it in plan.groups], [it.columns for it in plan.groups]
    in_turn: list[tuple[str, ...]] = [(), *accumulate(singly)]
    removals = list(dict.fromkeys([*in_turn, *singly]))
    fits = refit(table, goal, split, [Variant(recipe, it) for it in removals], ("dev",), progress)
    dev = Scorer.of(table, goal, split, ("dev",))
    without = {
        removed: dev.measure(fit.predictions, fit.classes)
        for removed, fit in zip(removals, fits, strict=True)
    }
    whole = without[()]
    if whole is None:
        raise Refused(f"{goal.metric.title} is undefined on dev for this model.")
    alone = largest_first([Effect.of(it.name, whole, without[it.columns]) for it in plan.groups])
    cumulative = step_by_step(names, [without[removed] for removed in in_turn])
    sentence = tell_largest(goal.metric.name, alone, "removing")
    return Ablation(sentence, whole.error, alone, cumulative)
