import pytest

from tests import reviewing


@pytest.fixture
def plan(classroom):
    return reviewing.plan(classroom)


@pytest.fixture
def red_run(classroom, jobs_run):
    return reviewing.overfit(classroom.ada, classroom.red)
