"""Copies a team's work into a snapshot."""

from dataclasses import replace

from diagnostics.finding import Finding
from diagnostics.suspicions import still_relevant
from projects.datasets.current import current_split
from projects.datasets.models import Split
from projects.reviews.approach import Approach
from projects.reviews.checklist import fill_in
from projects.reviews.looks import looks_bearing_on
from projects.reviews.models import Milestone
from projects.reviews.snapshot import (
    FrozenCategory,
    FrozenData,
    FrozenLook,
    FrozenRun,
    FrozenTally,
    Snapshot,
)
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.tallies.answer import answer_of
from projects.tallies.models import Tally
from projects.teams.models import Project


def freeze(
    project: Project,
    milestone: Milestone,
    run: Run | None,
    tally: Tally | None,
    approach: Approach | None = None,
) -> Snapshot:
    """With a run, the goal and the data are the ones that it was scored on."""
    goal = evaluation_of(run).goal if run else project.goal
    split = run.split if run else current_split(project)
    frozen_run, data = _run(run) if run else None, None
    if frozen_run and split:
        data = _data(split, frozen_run.report.findings)
    elif goal and split and split.done:
        aim = goal.value
        found = still_relevant(split.findings, aim.metric, split.left_out, aim.target.column)
        data = _data(split, tuple(found))
    looks = looks_bearing_on(project, split)
    # Found through the relation, because `serving` is above this app and cannot be imported.
    served = project.runs.filter(deployments__stopped=False).distinct()
    snapshot = Snapshot(
        goal=goal.value if goal else None,
        data=data,
        run=frozen_run,
        tally=_tally(tally) if tally else None,
        looks=tuple(FrozenLook(it.run.number, it.goal.value.metric.name, it.error) for it in looks),
        runs=project.runs.filter(evaluation__isnull=False).count(),
        deployed=tuple(served.values_list("number", flat=True)),
        approach=approach,
    )
    return replace(snapshot, checklist=fill_in(milestone.checks, snapshot))


def _data(split: Split, findings: tuple[Finding, ...]) -> FrozenData:
    dataset, sizes = split.dataset, tuple(split.sizes.items())
    return FrozenData(
        str(dataset),
        dataset.rows or 0,
        len(dataset.shown_columns),
        split.number,
        sizes,
        findings,
        dataset.private,
    )


def _run(run: Run) -> FrozenRun:
    report = replace(evaluation_of(run).report, residuals=None, confusion=None, losses=())
    return FrozenRun(
        run.pk, run.number, run.model_title, run.settings, run.recipe.drop, run.hypothesis, report
    )


def _tally(tally: Tally) -> FrozenTally:
    dev = answer_of(tally).dev
    categories = tuple(
        FrozenCategory(line.category.name, line.ceiling.share, line.ceiling.left)
        for line in dev.lines
        if line.ceiling
    )
    return FrozenTally(
        tally.pk,
        tally.number,
        tally.run.number,
        dev.metric.name,
        dev.errors,
        dev.reviewed,
        categories,
    )
