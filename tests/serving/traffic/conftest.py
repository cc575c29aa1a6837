import json

import pytest
from django.db import connection
from django.test import Client, override_settings

from serving import actions
from serving.predict import views
from serving.predict.door import Door
from serving.predict.routes import read_routes
from serving.traffic.recording.recorder import Recorder
from tests.examples import customers
from tests.scenes import post


class App:
    """A team's app, calling a prediction server in this process. The site stays reachable."""

    def __init__(self, team, deployment, key, recorder, refresh):
        self.team, self.deployment, self.key = team, deployment, key
        self.recorder, self.refresh = recorder, refresh
        self.route = f"deployments/{deployment.pk}"

    def call(self, route, body, key=None):
        headers = {"Authorization": f"Bearer {key or self.key}"}
        path = f"/{self.deployment.slug}/{route}"
        with override_settings(ROOT_URLCONF="serving.predict.urls", MIDDLEWARE=[]):
            return Client().post(path, json.dumps(body), "application/json", headers=headers)

    def send(self, rows, at_once=1000):
        """Returns the answers, once they are written."""
        answers = [
            self.call("predict", {"rows": rows[at : at + at_once]}).json()
            for at in range(0, len(rows), at_once)
        ]
        assert all("id" in answer for answer in answers), answers
        self.recorder.flush()
        return answers

    def get(self, route):
        reply = self.team.member.api.get(f"/api/v1/{self.route}/{route}")
        assert reply.status_code == 200, reply.content
        return reply.json()

    def label(self, count, truth):
        """Draws a sample and labels its first rows with `truth(inputs)`."""
        api = self.team.member.api
        sample = f"/api/v1/samples/{post(self.team.member, f'{self.route}/samples/')['id']}/"
        self.recorder.flush()  # In which the recorder learns of the draw.
        for row in api.get(f"{sample}rows/?limit={count}").json()["results"]:
            reply = api.put(f"{sample}rows/{row['id']}/", {"label": truth(row["inputs"])})
            assert reply.status_code == 200, reply.content
        return api.get(sample).json()


def as_rows(frame):
    return json.loads(frame.to_json(orient="records"))


def new_customers(rows, seed=1):
    return as_rows(customers(rows, seed))


@pytest.fixture
def launch(team, monkeypatch):
    routes, recorder = {}, Recorder()
    door, recorder.on = Door(lambda: dict(routes)), True
    for name, value in {"door": door, "keyring": door.keyring, "recorder": recorder}.items():
        monkeypatch.setattr(views, name, value)
    # It would take this test's transaction with it.
    monkeypatch.setattr(connection, "close", lambda: None)

    def refresh():
        routes.update(read_routes())
        door.keyring._refresh_now()

    def deploy(run):
        deployment, key = actions.deploy(run, by=team.owner.user)
        refresh()
        return App(team, deployment, key, recorder, refresh)

    yield deploy
    door.keyring.stop()


@pytest.fixture
def app(launch, run):
    return launch(run)
