"""The client against the real views, with a loopback server between them that can lose replies."""

import io
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import mlrounds_client
import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from mlrounds_client.predicting import Translator

from projects.runs.models import Run
from tests.scenes import post


@pytest.fixture
def relay(team, split, monkeypatch, tmp_path):
    """`relay.do(work)` runs the client in a thread, since this one holds the test's database."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(mlrounds_client.connection.RETRY, "backoff_factor", 0)
    state = SimpleNamespace(lose=0)

    class Relay(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {"Authorization": self.headers["Authorization"]}
            kind = self.headers.get("Content-Type", "")
            reply = Client().generic(self.command, self.path, body, kind, headers=headers)
            if self.command == "POST" and state.lose:
                state.lose -= 1
                return
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply["Content-Type"])
            self.end_headers()
            self.wfile.write(reply.getvalue())

        do_GET = do_POST = answer

    with HTTPServer(("127.0.0.1", 0), Relay) as server, ThreadPoolExecutor(1) as pool:
        server.timeout = 0.01

        def do(work):
            result = pool.submit(work)
            while not result.done():
                server.handle_request()
            return result.result()

        state.do, state.url = do, f"http://127.0.0.1:{server.server_port}"
        token = team.member.api.defaults["HTTP_AUTHORIZATION"].split()[1]
        state.data = do(lambda: mlrounds_client.sign_in(state.url, token).split(split.pk))
        yield state


def by_tenure(rows):
    return np.where(rows["tenure"] < 25, "yes", "no")


def test_a_lost_reply_is_retried_without_a_second_run(relay):
    data, relay.lose = relay.data, 2
    result = relay.do(lambda: data.log(by_tenure, "<i>Rule", params={"cut": np.int64(25)}))
    assert result.errors["dev"] == pytest.approx((by_tenure(data.X_dev) != data.y_dev).mean())
    assert Run.objects.get().recipe.params == {"cut": 25}
    assert f'href="{relay.url}/runs/{result.id}/"' in result._repr_html_()
    assert "left" not in data.X_test


def test_when_the_site_stays_silent_the_saved_file_finds_the_run_that_got_through(relay, team):
    relay.lose = 99
    saved = relay.do(lambda: relay.data.log(by_tenure))
    file = SimpleUploadedFile(saved.path.name, saved.path.read_bytes())
    reply = team.member.pages.post(saved.url, {"file": file, "key": "the page's own"})
    assert reply.url == Run.objects.get().get_absolute_url()


def test_the_sites_refusals_become_errors_with_its_words(relay):
    with pytest.raises(mlrounds_client.Refused, match="“maybe”"):
        relay.do(lambda: relay.data.log(lambda rows: ["maybe"] * len(rows)))
    with pytest.raises(mlrounds_client.Refused, match="Invalid token"):
        relay.do(lambda: mlrounds_client.sign_in(relay.url, "wrong"))


def test_files_alone_carry_a_curve_and_the_details_but_only_to_their_own_split(
    team, split, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    download = team.member.pages.get(f"/splits/{split.pk}/rows.parquet").getvalue()
    (tmp_path / "split.parquet").write_bytes(download)
    data = mlrounds_client.open_split("split.parquet")
    curve = {30: lambda rows: ["no"] * len(rows), 60: by_tenure, 120: by_tenure}
    saved = data.log(by_tenure, "Rule", curve=curve, losses=[2, float("nan"), 1], size_mb=3)

    def upload(url):
        return team.member.pages.post(url, {"file": io.BytesIO(saved.path.read_bytes())})

    upload(saved.url)
    run = Run.objects.get()
    report = run.evaluation.report
    assert (run.model_title, run.recipe.claims.size_mb, report.losses) == ("Rule", 3, (2, 1))
    assert [it.size for it in report.curve.points] == [30, 60, 120, len(data.X_train)]
    assert report.curve.points[0].dev == pytest.approx((data.y_dev == "yes").mean())
    assert report.curve.points[0].train == pytest.approx((data.sample(30)[1] == "yes").mean())
    other = post(team.owner, f"datasets/{split.dataset_id}/splits/", {"seed": 1, "reason": "New."})
    assert b"made for another split" in upload(f"/splits/{other['id']}/predictions/").content


DEV = {"dev": pd.DataFrame({"x": [1, 2]}, pd.Index([7, 9], name="row_id"))}
CODED = SimpleNamespace(
    classes_=np.array([0, 1]),
    predict=lambda rows: np.array([0, 1]),
    predict_proba=lambda rows: np.array([[0.9, 0.1], [0.2, 0.8]]),
)


@pytest.mark.parametrize(
    ("model", "order", "row_7"),
    [
        ({"dev": ["no", "yes"]}, None, {"predicted": "no"}),
        ({"dev": pd.Series(["no", "yes"], DEV["dev"].index[::-1])}, None, {"predicted": "yes"}),
        ({"dev": pd.Series(["no", "yes"])}, None, {"predicted": "no"}),
        (lambda rows: np.array([[0.25], [0.5]]), None, {"probability of yes": 0.25}),
        (
            {"dev": [[0.9, 0.1], [0, 1]]},
            None,
            {"probability of no": 0.9, "probability of yes": 0.1},
        ),
        (
            CODED,
            ["yes", "no"],
            {"predicted": "yes", "probability of yes": 0.9, "probability of no": 0.1},
        ),
    ],
)
def test_each_kind_of_result_lands_on_its_row_and_class(model, order, row_7):
    assert Translator(["no", "yes"], order).predict(model, DEV).loc[7].to_dict() == row_7


def test_results_of_the_wrong_length_are_refused_before_sending():
    with pytest.raises(mlrounds_client.Refused, match="dev has 2 rows"):
        Translator([], None).predict({"dev": [1.0]}, DEV)
