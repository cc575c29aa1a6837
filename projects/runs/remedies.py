"""The one-click remedies that findings offer."""

from dataclasses import replace

import msgspec

from diagnostics import finding
from diagnostics.errors import Refused
from diagnostics.goal import Metric
from diagnostics.goal_setting import check_goal
from diagnostics.reading import ColumnOptions, ReadOptions
from diagnostics.split import SplitPlan
from projects.accounts.models import User
from projects.datasets.actions import change_columns
from projects.datasets.models import Dataset, Split
from projects.datasets.splitting import leave_out, split_dataset
from projects.runs.goals import set_goal
from projects.teams.access import require
from projects.teams.models import Project


def decode(text: str) -> finding.Remedy:
    try:
        remedy: finding.Remedy = msgspec.json.decode(text, type=finding.Remedy)
    except msgspec.DecodeError as error:
        raise Refused(f"That is not a remedy: {error}") from error
    return remedy


def apply(
    split: Split, remedy: finding.Remedy, *, by: User
) -> tuple[str, Split | Dataset | Project]:
    """What was done, in a sentence, and where its result is to be seen."""
    require(by, split.project, "edit")
    plan = split.plan
    match remedy:
        case finding.DropColumns(columns):
            leave_out(split, [*split.left_out, *columns], by=by)
            return f"New runs will leave out {', '.join(columns)}.", split
        case finding.MarkMissing():
            return "A new version of the data is being read.", _mark_missing(split, remedy, by)
        case finding.UseMetric(metric):
            done = "The goal has its new metric, and every run is being rescored."
            if _use_metric(split, metric, by):
                done += " Its human levels and pinned systems were for the old one: enter new ones."
            return done, split.project
        case finding.SplitByGroup(column):
            plan = replace(plan, group=column)
        case finding.SplitByTime(column):
            plan = replace(plan, time=column, split_column=None, source=None)
        case finding.SplitAgain():
            plan = SplitPlan(group=plan.group, seed=plan.seed)
    # The old test rows were chosen in the very way that the finding faults.
    made = split_dataset(split.dataset, plan, reason=remedy.label, release_seal=True, by=by)
    return "A new split is being made. The earlier test rows are no longer sealed.", made


def _mark_missing(split: Split, remedy: finding.MarkMissing, by: User) -> Dataset:
    chosen = split.dataset.uploads.first()
    options = chosen.options if chosen else ReadOptions()
    marks = [
        ColumnOptions(name, missing=(*(options.column(name).missing or ()), f"{remedy.value:.15g}"))
        for name in remedy.columns
    ]
    return change_columns(split.dataset, marks, change=f"{remedy.label}.", by=by)


def _use_metric(split: Split, name: str, by: User) -> bool:
    """Whether the goal had levels, which it now loses."""
    current = split.project.goal
    if current is None or not split.predicts(current.value.target):
        raise Refused(f"{split} no longer matches the goal.")
    # Levels stated in the old metric mean nothing in the new one.
    goal = replace(current.value, metric=Metric(name), references=(), pinned=())
    checked = check_goal(split.dataset.load(goal.columns), goal)
    set_goal(split.project, checked, reason="The classes are unbalanced.", by=by)
    return bool(current.value.references or current.value.pinned)
