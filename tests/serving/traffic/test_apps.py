"""An app written with the client, against the prediction server's views."""

import json

import mlrounds_client
import pytest
import requests

from tests.backbones import install, reviews
from tests.examples import MOODS, as_csv, customers, songs
from tests.scenes import make_split, train, upload


@pytest.fixture
def client_of(monkeypatch):
    def connect(app):
        def request(session, method, url, data, **options):
            reply, made = app.call(url.rsplit("/")[-1], json.loads(data)), requests.Response()
            made.status_code, made._content = reply.status_code, reply.content
            made.headers.update(reply.headers)
            app.recorder.flush()
            return made

        monkeypatch.setattr(requests.Session, "request", request)
        return mlrounds_client.Deployed(app.deployment.predict_url, app.key)

    return connect


def test_labels_find_their_rows_by_index_across_batches(app, client_of, monkeypatch):
    monkeypatch.setattr(mlrounds_client.deployed, "BATCH_ROWS", 20)
    deployed, rows = client_of(app), customers(70, 1)
    answer = deployed.predict(rows)
    assert answer.ids.nunique() == 4
    known = rows["left"].sample(30, random_state=0)
    assert deployed.send_labels(answer, known) == 30
    sent = app.get("sent-labels/")
    wrong = (answer.predictions[known.index] != known).mean()
    assert (sent["error"]["value"], sent["coverage"]) == pytest.approx((wrong, 30 / 70))
    for labels in ["yes"], known.set_axis(known.index + 100):
        with pytest.raises(mlrounds_client.Refused, match="rows"):
            deployed.send_labels(answer, labels)


def test_several_labels_are_sent_as_a_frame(team, jobs_run, launch, client_of):
    app = launch(train(team, make_split(team, upload(team, as_csv(songs())), MOODS), "linear"))
    deployed, rows = client_of(app), songs(20, seed=1)
    known = rows[list(MOODS)].dropna(how="all")[:8]
    assert deployed.send_labels(deployed.predict(rows), known) == 8
    assert app.get("sent-labels/")["labelled"] == 8


def test_a_pretrained_model_states_a_lower_limit_which_the_client_keeps_to(
    team, jobs_run, launch, client_of, tmp_path, monkeypatch
):
    install(tmp_path, monkeypatch)
    split = make_split(team, upload(team, as_csv(reviews())), "liked")
    app = launch(train(team, split, "linear", features="pretrained"))
    rows = reviews().sample(450, replace=True, random_state=0).to_dict("records")
    refusal = app.call("predict", {"rows": rows[:201]})
    assert refusal.status_code == 413 and "200 rows" in refusal.json()["detail"]
    sent = app.get("openapi.json")["paths"]["/predict"]["post"]["requestBody"]["content"]
    assert sent["application/json"]["schema"]["properties"]["rows"]["maxItems"] == 200
    said = client_of(app).predict(rows).predictions.tolist()
    assert said == [it for answer in app.send(rows, 200) for it in answer["predictions"]]
