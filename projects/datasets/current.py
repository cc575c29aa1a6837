"""The dataset and the split that a project is working on now."""

from projects.datasets.models import Dataset, Split
from projects.jobs.models import RETRIABLE
from projects.teams.models import Project


def current_dataset(project: Project) -> Dataset | None:
    """The newest that has been read, or is being read."""
    return project.datasets.select_related("job").exclude(job__status__in=RETRIABLE).first()


def current_split(project: Project) -> Split | None:
    """The newest that answers the goal's question and is made, or is being made."""
    if project.goal is None:
        return None
    target = project.goal.value.target
    splits = project.splits.select_related("job", "dataset").exclude(job__status__in=RETRIABLE)
    candidates = splits.filter(stored_target__column=target.column)
    return next((split for split in candidates if split.predicts(target)), None)
