import time

import pytest
from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from diagnostics import limits
from serving.traffic.models import Answers, Count, KeptRow, SentLabel, read_said
from serving.traffic.recording import recorder, writing
from tests.serving.traffic.conftest import new_customers

DAY = 24 * 3600


def keep(app, **fields):
    reply = app.team.member.api.patch(f"/api/v1/{app.route}/keeping/", fields)
    assert reply.status_code == 200, reply.content


def test_a_kept_row_has_the_models_inputs_alone_and_its_own_prediction(
    app, django_assert_num_queries
):
    rows = [row | {"email": "a@example.org"} for row in new_customers(30)]
    with django_assert_num_queries(0):
        answer = app.call("predict", {"rows": rows}).json()
    app.recorder.flush()
    kept = KeptRow.objects.order_by("place")
    assert {row.answer_id for row in kept} == {answer["id"]}
    assert [row.cells for row in kept] == [
        {name: row[name] for name in ("tenure", "calls", "plan", "bill")} for row in rows
    ]
    said = list(zip(answer["predictions"], answer["probabilities"], strict=True))
    assert [read_said(row.said) for row in kept] == said


def test_what_is_stored_is_bounded_and_what_is_counted_is_exact(app, monkeypatch):
    for name, value in {"SAMPLE": 20, "RECENT": 10, "ANSWER_BYTES": 20_000}.items():
        monkeypatch.setattr(limits, f"LIVE_{name}", value)
    monkeypatch.setattr(recorder, "PRUNE_ROWS", 10)
    rows = new_customers(500)
    for _ in range(20):
        app.send(rows, at_once=100)
    assert 20 <= KeptRow.objects.count() < 150
    assert sum(len(it.replies) for it in Answers.objects.all()) < 40_000
    total = app.get("traffic/?period=hour")["total"]
    assert (total["answered"], total["predictions"]) == (100, 10_000)


def test_refusals_are_counted_by_reason_for_the_team_and_the_operator(app, client, settings):
    app.send(new_customers(3), at_once=1)
    app.call("predict", {"rows": [{}]})
    app.call("predict", {"rows": []}, key="wrong")
    app.call("labels", {})
    app.recorder.flush()
    for period in ("hour", "day", "month"):
        total = app.get(f"traffic/?period={period}")["total"]
        assert (total["answered"], total["refused"]) == (3, {"400": 1, "401": 1})

    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "secret"
    assert app.team.owner.pages.get("/metrics").status_code == 401
    text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    values = {
        (it.name, it.labels.get("status") or it.labels.get("le")): it.value
        for family in text_string_to_metric_families(text)
        for it in family.samples
    }
    assert [values["mlrounds_requests_total", it] for it in ("200", "400", "401")] == [3, 1, 1]
    assert values["mlrounds_answer_seconds_bucket", "+Inf"] == 3


def test_an_outage_loses_nothing_that_fits_in_memory_and_holds_no_more(app, monkeypatch):
    def down(*_, **__):
        raise OperationalError

    rows = new_customers(50)
    with monkeypatch.context() as outage:
        outage.setattr(writing, "write_counts", down)
        app.send(rows)
        app.send(rows)
    app.recorder.flush()
    assert KeptRow.objects.count() == 100

    with monkeypatch.context() as outage:
        outage.setattr(writing, "write_parcel", down)
        outage.setattr(recorder, "DROP_BYTES", 100_000)
        for _ in range(10):
            app.send(rows)
    app.recorder.flush()
    assert 100 < KeptRow.objects.count() <= 250
    assert app.get("traffic/")["total"]["predictions"] == 600


def test_large_bodies_are_let_go_even_while_the_thread_is_stuck(app):
    row = new_customers(1)[0] | {"padding": "x" * 5 * limits.MB}
    for _ in range(8):
        app.call("predict", {"rows": [row]})
        assert len(app.recorder._served) <= 2
    assert sum(pocket.size for pocket in app.recorder._pockets.values()) < 6 * limits.MB


def test_turning_it_off_deletes_all_even_what_a_worker_still_holds(app):
    (answer,) = app.send(new_customers(40))
    app.call("labels", {"id": answer["id"], "labels": ["yes"] * 40})
    app.label(3, lambda inputs: "no")
    app.call("predict", {"rows": new_customers(5)})
    keep(app, keeps_requests=False)
    app.recorder.flush()
    assert [it.objects.count() for it in (KeptRow, Answers, SentLabel)] == [0, 0, 0]
    assert app.get("traffic/")["total"]["predictions"] == 45
    assert "keeps no requests" in app.call("labels", {"id": answer["id"], "labels": []}).text


@pytest.mark.parametrize("fresh_start", ["off and on", "a labelled sample"])
def test_light_traffic_after_heavy_gets_a_full_sample_of_its_own(app, monkeypatch, fresh_start):
    monkeypatch.setattr(limits, "LIVE_SAMPLE", 20)
    app.send(new_customers(1000))
    if fresh_start == "off and on":
        keep(app, keeps_requests=False)
        keep(app, keeps_requests=True)
        app.recorder.flush()
    else:
        app.label(1, lambda inputs: "no")
    app.send(new_customers(15))
    assert app.label(1, lambda inputs: "no")["left"] == 14


def test_requests_expire_after_30_days_or_as_the_team_says(app):
    app.send(new_customers(3))
    for row, days in zip(KeptRow.objects.all(), (2, 29, 31), strict=True):
        KeptRow.objects.filter(pk=row.pk).update(at=time.time() - days * DAY)
    assert app.get("drift/")["recent"]["rows"] == 2
    writing.expire()
    assert KeptRow.objects.count() == 2
    keep(app, keep_days=3)
    assert KeptRow.objects.count() == 1
    assert Count.objects.exists()
