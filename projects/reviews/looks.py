from django.db.models import QuerySet

from projects.datasets.models import Split
from projects.runs.models import TestLook
from projects.teams.models import Project


def looks_bearing_on(project: Project, split: Split | None) -> QuerySet[TestLook]:
    """Oldest first. Each shared task has a test set apart, while a team's own may overlap."""
    answers = split.dataset.answers_file.name if split else ""
    looks = project.test_looks.filter(run__split__dataset__answers_file=answers or "")
    return looks.select_related("run", "goal").order_by("id")
