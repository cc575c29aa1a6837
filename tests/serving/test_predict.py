"""The view, in this process. test_real_server.py has what needs sockets and workers."""

import codecs
import json
from pathlib import Path

import pytest

from diagnostics import limits
from projects.runs.rows import predicted_rows
from serving.predict import shelf
from tests.scenes import make_split, train
from tests.serving.conftest import ROW


def test_raw_columns_in_any_order_get_the_scored_answers(ask, run, django_assert_num_queries):
    scored = predicted_rows(run, "dev")[:]
    for order in list, reversed, sorted:
        rows = [dict(order(row.inputs.items())) for row in scored]
        with django_assert_num_queries(0):
            answer = ask({"rows": rows}).json()
        answer.pop("id", None)
        assert answer == {
            "predictions": [row.predicted for row in scored],
            "classes": ["no", "yes"],
            "probabilities": [row.probabilities for row in scored],
            "version": 1,
            "warnings": [],
        }


def test_a_quantity_has_no_classes(team, dataset, serve):
    run = train(team, make_split(team, dataset, target="bill"), "linear")
    row = predicted_rows(run, "dev")[0]
    answer = serve(run)({"rows": [row.inputs]}).json()
    assert answer["predictions"] == [pytest.approx(row.predicted)]
    assert (answer["classes"], answer["probabilities"]) == ([], None)


def test_an_unseen_category_or_an_unknown_key_is_answered_with_a_warning(ask):
    answer = ask({"rows": [ROW | {"plan": "gold", "colour": [1], "left": "no"}]}).json()
    unseen, unknown = answer["warnings"]
    assert len(answer["predictions"]) == 1
    assert "plan" in unseen and "gold" in unseen
    assert "colour" in unknown and "left" not in unknown


def test_a_bad_cell_is_a_400_that_names_its_row_and_column(ask):
    bad = ["3", True, [1], {"a": 1}, float("nan"), float("-inf"), 10**400]
    rows = [ROW | {"calls": cell} for cell in bad] + [{"tenure": 1, "plan": None, "bill": None}]
    bodies = [json.dumps({"rows": [ROW, row]}) for row in rows]
    for body in [*bodies, bodies[0].replace('"3"', "1e999")]:
        refusal = ask(body.encode())
        assert (refusal.status_code, refusal.json()["field"]) == (400, "rows[1].calls"), body
        assert refusal.json()["detail"].startswith("Row 1: “calls”")


def test_what_is_left_out_is_named_as_the_file_named_it_not_as_an_encoded_feature(ask):
    refusal = ask({"rows": [{"tenure": 1, "calls": 2, "bill": 3}]}).json()
    assert refusal["field"] == "rows[0].plan"
    assert "basic" not in refusal["detail"]


def test_a_body_that_is_not_rows_is_a_400(ask):
    deep = b'{"rows": [{"a": ' + b"[" * 100_000
    halves = b'{"rows": [{"\\ud800": NaN}]}', b'{"rows": [{"plan": "\\ud800"}]}'
    texts = b"", b"{", b"a=1", b'{"rows": [{"\xff": 1}]}', json.dumps(ROW).encode("utf-16"), deep
    shapes = None, [], [ROW], ROW, {"rows": 3}, {"rows": ROW}, {"rows": [[1]]}, {"rows": [None]}
    for body in *halves, *texts, *shapes:
        refusal = ask(body)
        assert (refusal.status_code, refusal.json()["field"][:4]) == (400, "rows"), body


def test_json_is_read_as_clients_really_send_it(ask):
    body = json.dumps({"rows": [ROW]}).encode()
    as_a_form = ask(body, "application/x-www-form-urlencoded", Accept="text/html")
    for reply in ask(b"\xef\xbb\xbf" + body), as_a_form:
        assert reply.json()["probabilities"] == ask(body).json()["probabilities"]
    assert ask({"rows": []}).json()["predictions"] == []


def test_past_a_limit_is_a_413_that_names_it(ask):
    assert len(ask({"rows": [ROW] * 10_000}).json()["predictions"]) == 10_000
    for body, limit in ({"rows": [ROW] * 10_001}, "10,000"), (b" " * 20_000_001, "20 MB"):
        refusal = ask(body)
        assert refusal.status_code == 413
        assert limit in refusal.json()["detail"]
    assert ask(b'{"rows": []}'.ljust(limits.PREDICT_BYTES)).status_code == 200
    marked = codecs.BOM_UTF8 + b'{"rows": ['.ljust(limits.PREDICT_BYTES) + b"]}"
    assert ask(marked).status_code == 413


def test_anything_but_the_key_is_a_401_whatever_the_body(ask, team):
    site_token = team.owner.api.defaults["HTTP_AUTHORIZATION"]
    for header in "", "Bearer", "Bearer wrong", "Bearer é", "Basic YTpi", site_token:
        refusal = ask(b"{", Authorization=header)
        assert (refusal.status_code, refusal["WWW-Authenticate"]) == (401, "Bearer")


def test_a_stopped_deployment_says_so_to_its_key_alone(serve, run):
    ask = serve(run, stopped=True)
    refusal = ask({"rows": [ROW]})
    assert refusal.status_code == 403
    assert "stopped" in refusal.json()["detail"]
    assert ask({"rows": [ROW]}, Authorization="Bearer wrong").status_code == 401


def test_a_broken_predictor_harms_no_other_and_recovers(team, split, run, serve, monkeypatch):
    monkeypatch.setattr(shelf, "RETRY_SECONDS", 0)
    other = train(team, split, "linear")
    broken, sound, body = serve(run), serve(other), {"rows": [ROW]}
    file = Path(run.predictor.path)
    whole = file.read_bytes()
    for damage in file.unlink, lambda: file.write_bytes(whole[:-40]):
        damage()
        assert (broken(body).status_code, sound(body).status_code) == (503, 200)
    file.write_bytes(whole)
    assert broken(body).status_code == 200
