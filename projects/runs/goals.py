"""Setting the goal. It lives here, above the data it is checked on and the runs it rescores."""

import msgspec
from django.db import transaction

from diagnostics import goal as science
from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.target import Target
from projects.accounts.models import User
from projects.datasets.actions import require_read
from projects.datasets.current import current_dataset
from projects.datasets.models import Dataset
from projects.datasets.sharing import require_no_open_task
from projects.datasets.splitting import proposed_plan, split_dataset
from projects.jobs.actions import enqueue
from projects.jobs.models import Job
from projects.teams.access import require
from projects.teams.models import Goal, Project

RESCORE = "projects.runs.tasks.rescore"
CARRY_OVER = "projects.runs.tasks.carry_over"


def dataset_for_goal(project: Project) -> Dataset:
    dataset = current_dataset(project)
    if dataset is None:
        raise Refused("Upload a dataset first: the goal names one of its columns.", field="target")
    require_read(dataset)
    return dataset


@transaction.atomic
def set_goal(project: Project, goal: science.Goal, *, reason: str = "", by: User) -> Goal:
    """`goal` has passed `check_goal`. Saying the same again makes no new version."""
    require(by, project, "edit")
    number = Goal.next_number(project)
    if project.goal and project.goal.value == goal:
        return project.goal
    require_no_open_task(project)
    for name in ("references", "pinned", "limits"):
        if len(getattr(goal, name)) > limits.GOAL_ITEMS:
            raise Refused(f"The limit is {limits.GOAL_ITEMS} {name} in one goal.", field=name)
    stored = msgspec.to_builtins(goal)
    project.goal = project.goals.create(number=number, stored=stored, reason=reason, by=by)
    # Ranks under the old goal would mislead while the runs are being rescored.
    if project.runs.update(rank=None, place=None):
        enqueue(RESCORE, project.goal, project=project, by=by)
    return project.goal


def unfinished_rescoring(project: Project) -> list[Job]:
    """The latest job for a new goal and for a new dev set, if still going, failed or cancelled."""
    jobs = project.jobs.filter(kind__in=(RESCORE, CARRY_OVER)).order_by("pk")
    latest = {kind: (pk, status) for kind, pk, status in jobs.values_list("kind", "pk", "status")}
    unfinished = [pk for pk, status in latest.values() if status != Job.Status.DONE]
    return list(jobs.filter(pk__in=unfinished)) if unfinished else []


@transaction.atomic
def accept_proposal(dataset: Dataset, goal: science.Goal, *, reason: str = "", by: User) -> None:
    """Sets the goal, and makes the proposed split unless the data has one for that target."""
    set_goal(dataset.project, goal, reason=reason, by=by)
    if not has_split(dataset, goal.target):
        split_dataset(dataset, proposed_plan(dataset), reason=reason, by=by)


def has_split(dataset: Dataset, target: Target) -> bool:
    splits = dataset.splits.select_related("job")
    return any(split.predicts(target) and not split.abandoned for split in splits)
