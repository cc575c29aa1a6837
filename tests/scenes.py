"""Fixtures that put a team at a known point in its work, through the API and real jobs."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from tests.examples import as_csv, customers


@pytest.fixture
def jobs_run(db, monkeypatch):
    """Jobs run as soon as they are queued, without the cost of a database that really commits."""
    from django.db import connection

    depth, waiting = len(connection.atomic_blocks), []
    leave = transaction.Atomic.__exit__

    def run_waiting():
        while waiting and len(connection.atomic_blocks) == depth:
            waiting.pop(0)()

    def on_commit(action, **_):
        waiting.append(action)
        run_waiting()

    def leave_block(block, error, *details):
        leave(block, error, *details)
        if error and len(connection.atomic_blocks) == depth:
            waiting.clear()
        run_waiting()

    monkeypatch.setattr(transaction, "on_commit", on_commit)
    monkeypatch.setattr(transaction.Atomic, "__exit__", leave_block)


def post(person, route, body=None, **options):
    reply = person.api.post(f"/api/v1/{route}", body or {}, **options)
    assert reply.status_code in (200, 201), reply.content
    assert reply.json().get("status", "done") == "done", reply.json()
    return reply.json()


def upload(team, content, name="customers.csv"):
    from projects.datasets.models import Dataset

    body = {"file": SimpleUploadedFile(name, content)}
    made = post(team.owner, f"projects/{team.project.pk}/datasets/", body, format="multipart")
    return Dataset.objects.get(pk=made["id"])


def make_split(team, dataset, target="left", plan=None, **goal):
    from projects.datasets.models import Split

    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": target, **goal})
    return Split.objects.get(pk=post(team.owner, f"datasets/{dataset.pk}/splits/", plan)["id"])


def train(team, split, model="tree", **recipe):
    from projects.runs.models import Run

    made = post(team.owner, f"splits/{split.pk}/runs/", {"model": model, **recipe})
    return Run.objects.get(pk=made["id"])


@pytest.fixture
def dataset(team, jobs_run):
    return upload(team, as_csv(customers()))


@pytest.fixture
def split(team, dataset):
    return make_split(team, dataset)


@pytest.fixture
def run(team, split):
    """An unpruned tree on `customers`."""
    return train(team, split)
