"""Each team's own rows for a shared task. They all point at the same stored files."""

from collections.abc import Iterable

from projects.courses.models import Course
from projects.datasets.models import Dataset, Split
from projects.runs.actions import looks_left
from projects.semester.models import Handout, SharedTask
from projects.teams.models import Goal, Project


def hand_out_open_task(course: Course, teams: Iterable[Project]) -> None:
    """Call it under the course's lock."""
    if task := course.tasks.filter(closed=False).exclude(table_file="").first():
        for team in teams:
            _hand_out(task, team)


def take_back(handout: Handout) -> None:
    """The team keeps the data and its runs, and is free to set its own goal again."""
    Dataset.objects.filter(pk=handout.split.dataset_id).update(fixed_goal=None)
    _leave_looks(handout.split.project, handout.looks_set_aside)


def _hand_out(task: SharedTask, team: Project) -> None:
    goal = team.goals.create(
        number=Goal.next_number(team),
        stored=task.stored_goal,
        reason=f"The course's shared task “{task}”.",
        by=task.by,
    )
    dataset = team.datasets.create(
        number=Dataset.next_number(team),
        name=task.name,
        by=task.by,
        table_file=task.table_file.name,
        answers_file=task.answers_file.name,
        fixed_goal=goal,
        **task.dataset_fields,
    )
    split = dataset.splits.create(
        project=team,
        number=Split.next_number(team),
        by=task.by,
        parts_file=task.parts_file.name,
        baselines_file=task.baselines_file.name,
        **task.split_fields,
    )
    task.handouts.create(split=split, looks_set_aside=looks_left(team))
    _leave_looks(team, task.looks)


def _leave_looks(team: Project, looks: int) -> None:
    team.lock()
    team.test_looks_allowed = team.test_looks.count() + looks
    team.save(update_fields=["test_looks_allowed"])
