"""Publishing one dataset, split and goal to every team of a course."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from django.db import transaction
from django.db.models import F

from diagnostics.errors import Refused
from diagnostics.finding import leaking_columns
from diagnostics.goal import Goal
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Course
from projects.datasets.current import current_split
from projects.datasets.models import Dataset, Split
from projects.datasets.sharing import require_held_here
from projects.jobs.actions import enqueue
from projects.semester.handouts import take_back
from projects.semester.models import SharedTask
from projects.teams.access import require
from projects.teams.models import Project, Role


def shareable_splits(user: User) -> list[Split]:
    """Staff prepare a task in a project of their own, with the pages that every team uses."""
    own = Project.objects.filter(
        course=None, memberships__user=user, memberships__role__in=(Role.OWNER, Role.MEMBER)
    )
    splits = map(current_split, own)
    held = (split for split in splits if split and not split.dataset.private)
    return [split for split in held if split.done and "test" in split.sizes]


def goal_on(split: Split) -> Goal:
    goal = split.project.goal
    if goal is None or not split.predicts(goal.value.target):
        raise Refused(f"{split} does not predict its project's goal.", field="split")
    return replace(goal.value, target=split.target)


def optional_columns(split: Split) -> list[str]:
    """Those that neither the goal nor the split depends on."""
    needed = {*goal_on(split).columns, *split.plan.not_inputs, split.plan.time}
    return [column.name for column in split.dataset.columns if column.name not in needed]


def telltale_columns(split: Split) -> list[str]:
    """Those through which a team could find a test row's label: leaks, and names for the row."""
    ids = [column.name for column in split.dataset.columns if column.type == "id"]
    telltale = {*leaking_columns(split.findings), *ids, *_serials(split.dataset), *split.left_out}
    return [name for name in optional_columns(split) if name in telltale]


def _serials(dataset: Dataset) -> list[str]:
    """Whole numbers that only rise down the file. Sorting by one would undo the shuffle."""
    unique = [
        it.name for it in dataset.columns if (it.type, it.distinct) == ("number", dataset.rows)
    ]
    numbers = dataset.load(unique).frame
    return [
        it for it in unique if numbers[it].is_monotonic_increasing and not (numbers[it] % 1).any()
    ]


@transaction.atomic
def publish_task(
    course: Course,
    split: Split,
    name: str,
    *,
    looks: int = 1,
    withheld: Sequence[str] | None = None,
    by: User,
) -> SharedTask:
    """With no word on `withheld`, the telltale columns are left out."""
    course.lock()
    require_change(by, course)
    require(by, split.project, "edit")
    if course.tasks.filter(closed=False).exists():
        raise Refused("This course has an open shared task. Close it first.")
    require_held_here(split.dataset)
    if split.project.course or not split.done or "test" not in split.sizes:
        raise Refused("Share a finished split that has a test part.", field="split")
    students = course.enrolments.filter(dropped=False, user__memberships__project=split.project)
    if student := students.first():
        raise Refused(
            f"{student} is a student here and is on “{split.project}”, which has every label.",
            field="split",
        )
    withheld = telltale_columns(split) if withheld is None else withheld
    optional = optional_columns(split)
    if unknown := [column for column in withheld if column not in optional]:
        raise Refused(f"“{unknown[0]}” is not a column that can be left out.", field="withheld")
    if set(withheld) == set(optional):
        raise Refused("That would leave the teams nothing to predict from.", field="withheld")
    task = course.tasks.create(
        name=name,
        source=split,
        withheld=list(withheld),
        looks=looks,
        stored_goal=msgspec.to_builtins(goal_on(split)),
        by=by,
    )
    enqueue("projects.semester.tasks.publish", task, project=split.project, by=by)
    return task


@transaction.atomic
def set_looks(task: SharedTask, looks: int, *, by: User) -> None:
    """Looks that were granted to single teams stay on top."""
    _lock_open(task, by)
    teams = Project.with_deleted.filter(splits__handout__task=task)
    teams.update(test_looks_allowed=F("test_looks_allowed") + (looks - task.looks))
    task.looks = looks
    task.save(update_fields=["looks"])


@transaction.atomic
def close_task(task: SharedTask, *, by: User) -> None:
    """The leaderboard is then final. The test labels stay hidden."""
    _lock_open(task, by)
    if not task.table_file:
        task.delete()
        return
    task.closed = True
    task.save(update_fields=["closed"])
    for handout in task.handouts.select_related("split__project"):
        take_back(handout)


def _lock_open(task: SharedTask, by: User) -> None:
    task.course.lock()
    require_change(by, task.course)
    task.refresh_from_db()
    if task.closed:
        raise Refused("This shared task is closed.")
