"""Asking for sweeps, ablations, importance and ceilings. `tasks.analyse` does the fitting."""

from collections.abc import Sequence

import msgspec
from django.db import transaction

from diagnostics import limits
from diagnostics.analyses.plans import ImportancePlan, Plan, check_plan
from diagnostics.errors import Refused
from diagnostics.pipelines import ceiling_analysis
from projects.accounts.models import User
from projects.jobs.actions import enqueue
from projects.runs.actions import evaluation_of
from projects.runs.models import Analysis, Pipeline, Run
from projects.teams.access import require
from projects.teams.models import Project


def start_analysis(run: Run, plan: Plan, *, by: User) -> Analysis:
    require(by, run.project, "edit")
    goal = evaluation_of(run).goal
    if not run.predictor:
        raise Refused(f"{run} has predictions but no stored model to analyse.", field="run")
    if run.recipe.claims and not isinstance(plan, ImportancePlan):
        raise Refused(f"{run} was trained elsewhere, so it cannot be fitted again.", field="run")
    if run.origin and not isinstance(plan, ImportancePlan):
        raise Refused(
            f"{run} was trained on an earlier split, so new fits would not match it. "
            "Train it again on this split first.",
            field="run",
        )
    checked = check_plan(plan, run.recipe, run.split.target.task, run.load_outputs().inputs)
    with transaction.atomic():
        analysis = run.analyses.create(
            project=run.project,
            number=Analysis.next_number(run.project),
            goal=goal,
            stored_plan=msgspec.to_builtins(checked),
            by=by,
        )
        enqueue("projects.runs.tasks.analyse", analysis, project=run.project, by=by)
    return analysis


@transaction.atomic
def add_pipeline(
    project: Project,
    name: str,
    start: float,
    stages: Sequence[tuple[str, float]],
    *,
    higher_is_better: bool = True,
    measure: str = "",
    by: User,
) -> Pipeline:
    require(by, project, "edit")
    if len(stages) > limits.PIPELINE_STAGES:
        raise Refused(f"The limit is {limits.PIPELINE_STAGES} stages.", field="stages")
    ceilings = ceiling_analysis(start, stages, higher_is_better=higher_is_better)
    return project.pipelines.create(
        number=Pipeline.next_number(project),
        name=name,
        measure=measure,
        stored_ceilings=msgspec.to_builtins(ceilings),
        by=by,
    )


def add_pipeline_of_runs(
    project: Project, name: str, start: Run, stages: Sequence[tuple[str, Run]], *, by: User
) -> Pipeline:
    """Each stage's run is the system with that stage, and all before it, made perfect."""
    runs, goal, scores = [start, *(run for _, run in stages)], evaluation_of(start).goal, []
    metric = goal.value.metric
    for run in runs:
        scored = evaluation_of(run)
        if run.split_id != start.split_id or scored.goal_id != goal.pk:
            raise Refused(f"{run} and {start} do not share a dev set and goal.", field="stages")
        if scored.dev_error is None:
            raise Refused(f"{metric.title} is undefined on dev for {run}.", field="stages")
        score = metric.kind.score(scored.dev_error)
        scores.append(round(100 * score, 1) if metric.kind.percent else float(f"{score:.4g}"))
    unit = ", in percent" if metric.kind.percent else ""
    return add_pipeline(
        project,
        name,
        scores[0],
        [(stage, score) for (stage, _), score in zip(stages, scores[1:], strict=True)],
        higher_is_better=metric.kind.is_score,
        measure=f"{metric.title} on dev{unit}, of runs {', '.join(str(it.number) for it in runs)}",
        by=by,
    )
