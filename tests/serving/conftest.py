import io
import json
import zipfile

import pytest
from django.test import Client
from PIL import Image

from serving import actions
from serving.predict import views
from serving.predict.door import Door
from serving.predict.routes import read_routes
from tests.scenes import make_split, train, upload

ROW = {"tenure": 3.5, "calls": 2, "plan": "basic", "bill": 30}


@pytest.fixture
def deployed(team, run):
    """A deployment, with its key as `.key`."""
    deployment, deployment.key = actions.deploy(run, by=team.owner.user)
    return deployment


class Caller:
    """Call it with a body to post that to its deployment, under its key."""

    def __init__(self, deployment, key):
        self.deployment, self.key, self.path = deployment, key, f"/{deployment.slug}/predict"

    def __call__(self, body, content_type="application/json", **headers):
        if "json" in content_type and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.key}", **headers}
        reply = Client().post(self.path, body, content_type, headers=headers)
        assert reply["Content-Type"] == "application/json"
        return reply


@pytest.fixture
def serve(settings, monkeypatch, team):
    """`serve(run)` deploys it and gives a Caller. The site's own routes are gone afterwards."""
    routes = {}
    door = Door(lambda: dict(routes))
    monkeypatch.setattr(views, "door", door)
    monkeypatch.setattr(views, "keyring", door.keyring)

    def refresh():
        # Read here, because the keyring's thread cannot see into this test's transaction.
        routes.update(read_routes())
        door.keyring._refresh_now()

    def deploy(run, stopped=False, **options):
        settings.ROOT_URLCONF, settings.MIDDLEWARE = "serving.predict.urls", []
        deployment, key = actions.deploy(run, by=team.owner.user, **options)
        actions.set_stopped(deployment, stopped, by=team.owner.user)
        refresh()
        return Caller(deployment, key)

    deploy.refresh = refresh
    yield deploy
    door.keyring.stop()


@pytest.fixture
def ask(serve, run):
    return serve(run)


def swatch(colour):
    file = io.BytesIO()
    Image.new("RGB", (12, 8), colour).save(file, "PNG")
    return file.getvalue()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writing:
        for name, content in files.items():
            writing.writestr(name, content)
    return archive.getvalue()


def swatches():
    """An archive of red and of blue pictures, no two alike."""
    shades = range(130, 250, 4)
    red = {f"red/{it}.png": swatch((it, it % 40, 0)) for it in shades}
    return zipped(red | {f"blue/{it}.png": swatch((0, it % 40, it)) for it in shades})


@pytest.fixture
def image_run(team, jobs_run):
    dataset = upload(team, swatches(), "swatches.zip")
    return train(team, make_split(team, dataset, "label"), "linear")
