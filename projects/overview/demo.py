from django.db import transaction

from projects.accounts.models import User
from projects.jobs.actions import enqueue
from projects.teams.actions import create_project
from projects.teams.models import Project

ABOUT = (
    "An example project, computed by the same code as yours. It reads handwritten digits from "
    "8 × 8 pixel counts (Alpaydin and Kaynak, UCI Machine Learning Repository, as shipped with "
    "scikit-learn). Its reference level of 1% is an example figure, not a measurement."
)


@transaction.atomic
def start_demo(user: User) -> Project:
    """Only queues the work, so that the first page does not wait for it."""
    project = create_project("Example: handwritten digits", about=ABOUT, by=user)
    enqueue("projects.overview.tasks.upload_demo", project, project=project, by=user)
    return project
