import os
from dataclasses import dataclass

import pytest
from django.test import Client
from hypothesis import settings

pytest_plugins = ["tests.classroom", "tests.scenes"]

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time they were made, and parallel workers must agree on test names."""
    return argname if isinstance(val, bytes) else None


def needs(present, what):
    """Skip a test whose service or browser is missing. In CI that is a failure."""
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


class Person:
    """An account with a signed-in browser (`pages`) and an API client (`api`)."""

    def __init__(self, email):
        from rest_framework.test import APIClient

        from projects.accounts.actions import hand_over, new_token

        self.user = hand_over(email, "a test password", verified=True)
        self.pages = Client()
        self.pages.force_login(self.user)
        self.api = APIClient(headers={"Authorization": f"Bearer {new_token(self.user)}"})


@dataclass
class Team:
    project: object
    owner: Person
    member: Person
    reviewer: Person
    outsider: Person


@pytest.fixture
def team(db):
    from projects.teams.actions import add_member, create_project

    people = [Person(f"{name}@example.org") for name in ("owner", "member", "reviewer", "outsider")]
    owner, member, reviewer, _ = (person.user for person in people)
    project = create_project("Churn", by=owner)
    add_member(project, member.email, "member", by=owner)
    add_member(project, reviewer.email, "reviewer", by=owner)
    return Team(project, *people)
