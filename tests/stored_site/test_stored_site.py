"""What an earlier release stored, this one must open. Fix the code, and never the backup."""

import json
from contextlib import nullcontext
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from django.test import Client

from projects.accounts.models import User
from projects.keeping.backup.restoring import restore
from projects.reviews.models import Submission
from projects.runs.models import Run
from projects.tallies.models import Tally
from projects.teams.models import Project
from serving import keys
from serving.predict.routes import read_routes
from tests import backbones
from tests.servers import new_database
from tests.sites import site_in
from tests.stored_site.make import answer_of

BACKUPS = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.fixture(
    scope="module",
    params=list(product(BACKUPS, ["sqlite", "postgres"])),
    ids=lambda it: f"{it[0].stem}-{it[1]}",
)
def expected(request, tmp_path_factory, django_db_blocker):
    (backup, database), folder = request.param, tmp_path_factory.mktemp("stored")
    with (
        new_database() if database == "postgres" else nullcontext() as url,
        django_db_blocker.unblock(),
        pytest.MonkeyPatch.context() as patch,
    ):
        backbones.install(folder, patch)
        with site_in(folder, url):
            restore(backup)
        # Again, to read the secret key that came with the backup.
        with site_in(folder, url):
            yield json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))


def test_each_predictor_answers_as_it_did(expected):
    assert len(expected["kinds"]) >= 16
    for kind, then in expected["kinds"].items():
        now = answer_of(Run.objects.get(pk=then["run"]), then["rows"])
        # Networks run in single precision, whose last digits depend on the processor.
        close = 1e-4 if "pretrained" in kind or kind == "onnx" else 1e-7
        wanted = [pytest.approx(it, abs=close) for it in then["predictions"]]
        assert now["predictions"] == wanted, kind
        chances = [np.array(it["probabilities"] or []) for it in (now, then)]
        np.testing.assert_allclose(*chances, rtol=0, atol=close, err_msg=kind)


def test_its_deployment_knows_its_key(expected):
    slug, key = expected["deployed"]["slug"], expected["deployed"]["key"]
    assert keys.was_issued_here(key) and keys.digest(key) in read_routes()[slug].key_digests


def test_its_pages_open(expected):
    browser, submission, tally = Client(), Submission.objects.get(), Tally.objects.get()
    browser.force_login(User.objects.get(email="ada@example.org"))
    things = [tally, tally.items.first(), *Run.objects.all()]
    for project in Project.objects.exclude(runs=None):
        things += [project, *project.datasets.all(), *project.splits.all()]
        things += project.deployments.all()
    paths = [it.get_absolute_url() for it in things]
    paths += [f"/projects/{tally.project_id}/{page}" for page in ("timeline/", "export.zip")]
    for path in paths:
        reply = browser.get(path, follow=True)
        assert reply.status_code == 200 and reply.getvalue(), path
    assert "An example of reasoning." in browser.get(submission.get_absolute_url()).text

    browser.force_login(User.objects.get(email="instructor@example.org"))
    assert "Red" in browser.get(submission.milestone.course.get_absolute_url()).text
