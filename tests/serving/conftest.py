import pytest

from serving.actions import deploy


@pytest.fixture
def deployed(team, run):
    """A deployment, with its key as `.key`."""
    deployment, deployment.key = deploy(run, by=team.owner.user)
    return deployment
