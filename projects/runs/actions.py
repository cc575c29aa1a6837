from dataclasses import replace

import msgspec
import numpy as np
from django.db import transaction

from diagnostics.errors import Refused
from diagnostics.evaluation import error_on
from diagnostics.knobs import check_recipe
from diagnostics.pretrained.choice import check_features
from diagnostics.recipe import Recipe
from diagnostics.report import Fault
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.datasets.sharing import (
    require_held_here,
    require_task_look,
    rounded,
    table_for_scoring,
)
from projects.datasets.splitting import check_columns
from projects.jobs.actions import enqueue
from projects.runs.models import Evaluation, Run, TestLook
from projects.runs.synthesis.actions import check_synthesis
from projects.teams.access import require
from projects.teams.models import Project


@transaction.atomic
def start_run(
    split: Split,
    recipe: Recipe,
    *,
    hypothesis: str = "",
    parent: Run | None = None,
    gap: Fault | None = None,
    by: User,
) -> Run:
    """The split may still be in the making: a team's jobs run in order.

    With a `parent` on the same split, the new run will say whether it did better, and whether
    `gap` narrowed.
    """
    require(by, split.project, "edit")
    require_held_here(split.dataset)
    recipe = check_recipe(recipe, split.target.task)
    data, unread = split.dataset, [*split.target.columns, *split.plan.not_inputs, *recipe.drop]
    recipe = replace(
        recipe, features=check_features(recipe.features, data.columns, unread, data.rows or 0)
    )
    recipe = check_synthesis(split, recipe)
    run = add_run(split, recipe, hypothesis=hypothesis, parent=parent, gap=gap, by=by)
    enqueue("projects.runs.tasks.train", run, project=split.project, by=by)
    return run


def add_run(
    split: Split,
    recipe: Recipe,
    *,
    hypothesis: str,
    parent: Run | None,
    gap: Fault | None = None,
    by: User,
) -> Run:
    """The row alone. The caller checks the right to edit, and queues its job in one transaction."""
    project = split.project
    require_held_here(split.dataset)
    number = Run.next_number(project)
    if split.abandoned:
        raise Refused(f"{split} was not made, so nothing can train on it.", field="split")
    if project.goal is None or not split.predicts(project.goal.value.target):
        raise Refused(
            f"{split} predicts “{split.target.column}”, which is no longer the goal.", field="split"
        )
    check_columns(split, recipe.drop)
    return split.runs.create(
        project=project,
        number=number,
        goal=project.goal,
        stored_recipe=msgspec.to_builtins(recipe),
        hypothesis=hypothesis,
        parent=parent,
        gap=gap or "",
        by=by,
    )


def start_baseline(split: Split, *, by: User) -> Run:
    """The first model to try: quick, and simple enough that its faults are easy to read."""
    return start_run(split, Recipe("linear", drop=tuple(split.left_out), curve=True), by=by)


def annotate_run(
    run: Run, *, starred: bool | None = None, note: str | None = None, by: User
) -> None:
    """Writes only what is given, so that starring a run cannot undo a teammate's note."""
    require(by, run.project, "edit")
    given = {"starred": starred, "note": note}
    changes = {name: value for name, value in given.items() if value is not None}
    Run.objects.filter(pk=run.pk).update(**changes)


def evaluation_of(run: Run) -> Evaluation:
    """Refuses a run that has not finished."""
    if run.evaluation is None:
        raise Refused(f"{run} has no results: it is {run.status}.", field="run")
    return run.evaluation


def looks_left(project: Project) -> int:
    return max(project.test_looks_allowed - project.test_looks.count(), 0)


def reveal_test_score(run: Run, *, by: User) -> TestLook:
    """A look is charged only when a score is shown, and asking again for the same one is free."""
    require(by, run.project, "edit")
    goal = evaluation_of(run).goal
    if "test" not in run.split.sizes:
        raise Refused("This split has no test part.")
    aim = run.aim(goal)
    table = table_for_scoring(run.split.dataset, aim.columns)
    parts, outputs = run.split.load(), run.load_outputs()
    if not np.isin(parts.ids_in("test"), outputs.predictions.ids).any():
        raise Refused(
            f"{run} came without predictions for the test rows. Send it again with them. "
            "No look was spent."
        )
    error = error_on(table, aim, parts, outputs, "test")
    with transaction.atomic():
        # Locked so that two teammates cannot both spend the last look.
        run.project.lock()
        if spent := TestLook.objects.filter(run=run).first():
            return spent
        require_task_look(run.split.dataset, goal)
        if not looks_left(run.project):
            raise Refused("Your team has used its look at the test set.")
        if error is None:
            raise Refused(f"{aim.metric.title} is undefined on these test rows. No look was spent.")
        stored = msgspec.to_builtins(rounded(error) if run.split.dataset.shared else error)
        return run.project.test_looks.create(run=run, goal=goal, stored_error=stored, by=by)


def run_in(project: Project, pk: int, *, field: str) -> Run:
    """A run named by its id in the body of a request."""
    if run := project.runs.filter(pk=pk).first():
        return run
    raise Refused(f"This project has no run with the id {pk}.", field=field)
