from pathlib import Path

import pytest
from django.apps import apps
from django.core import serializers
from django.db import models

from tests.examples import as_csv, customers
from tests.scenes import make_split, train, upload
from tests.tallying import start

SCENE_APPS = ("teams", "jobs", "datasets", "runs")


@pytest.fixture(scope="package")
def scenes():
    return {}


@pytest.fixture
def trained(team, jobs_run, scenes):
    """Trains a run for real once, which takes a second. Later tests get its rows and files."""
    from projects.runs.models import Run

    def run_on(frame, target, model):
        content = as_csv(frame)
        key = (content, target, model, team.project.pk, team.owner.user.pk)
        if key not in scenes:
            train(team, make_split(team, upload(team, content), target), model)
            scenes[key] = _snapshot()
        else:
            rows, files = scenes[key]
            for row in serializers.deserialize("json", rows):
                row.save()
            for path, stored in files.items():
                path.write_bytes(stored)
        return Run.objects.get()

    return run_on


def _snapshot():
    kinds = [kind for app in SCENE_APPS for kind in apps.get_app_config(app).get_models()]
    rows = [row for kind in kinds for row in kind._base_manager.all()]
    paths = [
        Path(getattr(row, field.name).path)
        for row in rows
        for field in row._meta.fields
        if isinstance(field, models.FileField) and getattr(row, field.name)
    ]
    return serializers.serialize("json", rows), {path: path.read_bytes() for path in paths}


@pytest.fixture
def run(trained):
    return trained(customers(), "left", "tree")


@pytest.fixture
def tally(team, run):
    """Ten errors, and the categories "blurry" and "dark"."""
    return start(team.owner, run, size=10)
