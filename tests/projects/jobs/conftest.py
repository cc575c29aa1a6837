import pytest

from projects.jobs.actions import enqueue


@pytest.fixture
def queue(team):
    """Queues a job and leaves it waiting, since a test's own transaction never commits."""

    def queue(kind="succeed", project=team.project):
        path = f"tests.projects.jobs.kinds.{kind}"
        return enqueue(path, project, project=project, by=team.owner.user)

    return queue
