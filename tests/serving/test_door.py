"""Browsers, forms and slow models at the view."""

import base64
from contextlib import ExitStack

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import MULTIPART_CONTENT

from diagnostics import limits
from serving.predict import door, views
from tests.serving.conftest import ROW, swatch

APP, BODY = "https://app.example.org", {"rows": [ROW]}


def allowed(ask, origin):
    headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    preflight = Client().options(ask.path, headers=headers)
    assert preflight.status_code == 204
    replies = preflight, ask(BODY, Origin=origin), ask(b"{", Origin=origin, Authorization="")
    (named,) = {reply.get("Access-Control-Allow-Origin") for reply in replies}
    return named == origin and "Authorization" in preflight["Access-Control-Allow-Headers"]


def test_a_browser_may_call_only_from_an_allowed_origin_or_the_site(serve, run, settings):
    own, closed, public = (serve(run, allowed_origins=it) for it in ([APP], [], ["*"]))
    assert [allowed(ask, APP) for ask in (own, closed, public)] == [True, False, True]
    assert not any(allowed(own, it) for it in (f"{APP}.example.net", f"{APP}:8443", "null"))
    assert allowed(closed, settings.SITE_URL)
    assert allowed(closed, settings.SITE_URL.replace("127.0.0.1", "localhost"))


def test_a_slow_model_leaves_a_thread_for_other_teams(serve, run, monkeypatch):
    monkeypatch.setattr(door, "SLOW_SECONDS", 0.01)
    slow, other = serve(run), serve(run)
    with ExitStack() as under_way:
        for _ in range(door.AT_ONCE):
            under_way.enter_context(views.door.admit(views.keyring.route(slow.deployment.slug)))
        refusal = slow(BODY)
        assert (refusal.status_code, refusal["Retry-After"]) == (503, "5")
        assert other(BODY).status_code == 200
    assert slow(BODY).status_code == 200


def test_refusals_give_their_places_back(serve, run):
    ask, _ = serve(run), serve(run)
    assert {ask(b"{").status_code for _ in range(2 * door.AT_ONCE)} == {400}


def files(*contents):
    return [SimpleUploadedFile("photo.png", content) for content in contents]


@pytest.fixture
def form(serve, image_run):
    def send(**fields):
        return send.ask(fields, MULTIPART_CONTENT)

    send.ask = serve(image_run)
    return send


def test_an_image_gets_the_same_answer_as_a_file_and_in_base64(form):
    pictures = swatch("red"), swatch("blue")
    rows = [{"image": base64.b64encode(it).decode()} for it in pictures]
    expected = form.ask({"rows": rows}).json()
    assert expected["predictions"] == ["red", "blue"]
    for name in "image", "file":
        answer = form(**{name: files(*pictures)}).json()
        assert (answer["probabilities"], answer["warnings"]) == (expected["probabilities"], [])
    assert "colour" in form(image=files(pictures[0]), rows='[{"colour": 1}]').json()["warnings"][0]


def test_a_form_that_is_wrong_is_told_how(form):
    red = swatch("red")
    for refusal, status, words in [
        (form(image="photo.png"), 400, "-F image=@photo.jpg"),
        (form(), 400, "no file"),
        (form(image=files(red, b"words")), 400, "Row 1: “image” cannot be read"),
        (form(image=files(red), rows="[{}, {}]"), 400, "as many"),
        (form(image=files(red), rows="{"), 400, "JSON"),
        (form.ask(red, "multipart/form-data"), 400, "cannot be read"),
        (form(image=files(b" " * limits.PREDICT_BYTES)), 413, "20 MB"),
    ]:
        assert (refusal.status_code, words in refusal.json()["detail"]) == (status, True), words


def test_a_model_of_tables_takes_no_form(ask):
    refusal = ask({"file": files(b"a,b\n1,2\n")}, MULTIPART_CONTENT)
    assert "takes no images" in refusal.json()["detail"]
