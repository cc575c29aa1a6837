"""The fitting that a report needs: once for each split, and once for each run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from diagnostics.climbing import needs_folds
from diagnostics.finding import Finding, leaking_columns
from diagnostics.findings import check_data
from diagnostics.goal import Goal, Metric
from diagnostics.outside.matching import inputs_of
from diagnostics.predictions import Baselines, Outputs
from diagnostics.progress import Progress, between, silent
from diagnostics.recipe import Recipe
from diagnostics.scoring import Scorer
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.training import Trained, fit_baselines, train


@dataclass(frozen=True)
class Groundwork:
    findings: tuple[Finding, ...]
    baselines: Baselines


def study_split(
    table: Table, target: Target, split: Split, *, progress: Progress = silent
) -> Groundwork:
    progress(0, "Checking the data")
    findings = check_data(table, target, split)
    leaks = leaking_columns(findings)
    return Groundwork(findings, _baselines(table, target, split, leaks, between(progress, 0.3, 1)))


def run_experiment(
    table: Table,
    goal: Goal,
    split: Split,
    recipe: Recipe,
    *,
    findings: Iterable[Finding] = (),
    progress: Progress = silent,
) -> Trained:
    scorer, leaks = Scorer.of(table, goal, split), leaking_columns(findings)

    # A team leaves a column out when it will not have it in use. Baselines that still read it
    # would set a floor that no honest model can reach.
    refit = bool(set(recipe.drop) - set(leaks))
    trained = train(
        table,
        goal.target,
        split,
        recipe,
        folds=needs_folds(scorer, split),
        error=scorer.error_or_nan,
        progress=between(progress, 0, 0.7) if refit else progress,
    )
    own = _baselines_without(table, goal.target, split, recipe, leaks, between(progress, 0.7, 1))
    return replace(trained, outputs=replace(trained.outputs, baselines=own))


def complete_outside(
    table: Table,
    split: Split,
    target: Target,
    recipe: Recipe,
    outputs: Outputs,
    findings: Iterable[Finding],
    progress: Progress = silent,
) -> Outputs:
    """Adds to predictions made elsewhere what does not take the model itself."""
    own = _baselines_without(table, target, split, recipe, leaking_columns(findings), progress)
    inputs = inputs_of(table.columns, target, split.plan, recipe.drop)
    return replace(outputs, inputs=inputs, baselines=own)


def _baselines_without(
    table: Table,
    target: Target,
    split: Split,
    recipe: Recipe,
    leaks: Sequence[str],
    progress: Progress,
) -> Baselines | None:
    """None where the split's own read nothing that the run does not."""
    if set(recipe.drop) <= set(leaks):
        return None
    return _baselines(table, target, split, [*dict.fromkeys([*leaks, *recipe.drop])], progress)


def _baselines(
    table: Table, target: Target, split: Split, drop: Sequence[str], progress: Progress
) -> Baselines:
    unread = {*target.columns, *split.plan.not_inputs, *drop}
    if all(column.name in unread or column.type == "id" for column in table.columns):
        # Every input gives the answer away, which leaves the baselines nothing honest to read.
        return Baselines(target.classes, {})
    # They serve every later goal, so they get folds if the most demanding metric would want them.
    strictest = Goal(target, Metric("balanced_accuracy" if target.classes else "rmse"))
    folds = needs_folds(Scorer.of(table, strictest, split), split)
    return fit_baselines(table, target, split, drop=drop, folds=folds, progress=progress)
