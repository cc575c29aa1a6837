import pytest

from tests.tallying import start


@pytest.fixture
def tally(team, run):
    """Ten errors, and the categories "blurry" and "dark"."""
    return start(team.owner, run, size=10)
