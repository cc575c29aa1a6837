"""Data that a course has handed to its teams.

A team's copy of the table has no test labels in it, so no page, download or export can show one.
They are in a file of their own, which only `table_for_scoring` opens.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.core.exceptions import PermissionDenied

from diagnostics.errors import Refused
from diagnostics.estimate import PartError
from diagnostics.table import Table
from projects.datasets.models import Dataset
from projects.teams.models import Goal, Project

SCORE_DIGITS = 5


def open_task_data(project: Project) -> Dataset | None:
    return project.datasets.filter(fixed_goal__isnull=False).first()


def require_own(dataset: Dataset) -> None:
    """Call it before making anything from a dataset: a split, a version, a release of its seal."""
    if dataset.shared:
        raise PermissionDenied(
            "Your course shares this data and its split with every team, so neither can be changed."
        )
    if dataset.private:
        raise Refused(
            "Your team keeps this data, so its rows, labels and parts cannot be changed here. "
            "Change them where the data is, and send the results as a new split."
        )


def require_held_here(dataset: Dataset) -> None:
    """Call it before a model is trained on a dataset, or is given its rows."""
    if dataset.private:
        raise Refused(
            "Your team keeps this data, so no model can be trained or run on it here. "
            "Train it where the data is, and send its results."
        )


def require_no_open_task(project: Project) -> None:
    if open_task_data(project):
        raise PermissionDenied(
            "Your course has set the data and the goal for every team. "
            "You can use your own again when it closes its shared task."
        )


def require_task_look(dataset: Dataset, goal: Goal) -> None:
    """A goal of the team's own could be built to read labels: one group for each row, say."""
    task = open_task_data(dataset.project)
    if task and (task != dataset or task.fixed_goal != goal):
        raise PermissionDenied("While the shared task is open, looks are for runs on its data.")
    if dataset.shared and not task:
        raise PermissionDenied("This shared task is closed, so it scores no more runs on test.")


def table_for_scoring(dataset: Dataset, names: Sequence[str]) -> Table:
    """With every label. Nothing but one overall score may come of it."""
    if not dataset.shared:
        return dataset.load(names)
    with dataset.answers_file.open("rb") as file:
        return Table.load(file, names)


def rounded(error: PartError) -> PartError:
    """Predictions can be chosen so that the far digits of a score spell out labels."""
    value, low, high = (
        float(f"{number:.{SCORE_DIGITS}g}") for number in (error.value, error.low, error.high)
    )
    return replace(error, value=value, low=low, high=high)
