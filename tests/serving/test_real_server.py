import http.client
import json
import sqlite3
import subprocess
import sys
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.crowd import call, sign_up
from tests.examples import as_csv, customers
from tests.stack import clean_environment, running_stack, wait_for

BODY = json.dumps({"rows": [{"tenure": 3.5, "calls": 2, "plan": "basic", "bill": 30}]}).encode()


def status(url, key=None, body=None, method="POST"):
    """A body that is an iterator goes chunked. Whatever the status, the answer must be JSON."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=120)) as connection:
        connection.request(method, parts.path, body, {"Authorization": f"Bearer {key}"})
        reply = connection.getresponse()
        assert isinstance(json.load(reply), dict)
        return reply.status


@pytest.fixture(scope="module")
def stack():
    with running_stack("--workers", "2") as stack:
        caller = sign_up(stack)
        run = caller.diagnosed(as_csv(customers()), "left", "tree")
        stack.run_id, stack.caller = run["id"], caller
        stack.linear_id = caller.make(f"splits/{run['split']}/runs/", {"model": "linear"})["id"]
        stack.post = lambda route, **body: caller.ask(route, body)
        yield stack


@pytest.fixture
def deployment(stack):
    return stack.post(f"runs/{stack.run_id}/deployments/")


def statuses(deployment):
    """Of enough connections at once that both workers take some."""
    url, key = deployment["predict_url"], deployment["key"]
    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(lambda _: status(url, key, BODY), range(40)))


def with_new_key(stack, deployment):
    key = stack.post(f"deployments/{deployment['id']}/keys/", name=uuid.uuid4().hex)
    return deployment | {"key": key["key"], "key_id": key["id"]}


def test_a_new_key_works_at_once_on_every_worker_and_dies_alone(stack, deployment):
    second = with_new_key(stack, deployment)
    assert statuses(second) == {200}
    stack.caller.ask(f"deployment-keys/{second['key_id']}/", method="DELETE")
    wait_for(lambda: statuses(second) == {401})
    assert statuses(deployment) == {200}


def test_a_rate_limit_holds_across_workers(stack):
    made = stack.post(f"runs/{stack.run_id}/deployments/", rate_limit=25)
    with ThreadPoolExecutor(8) as pool:
        seen = Counter(
            pool.map(lambda _: status(made["predict_url"], made["key"], BODY), range(60))
        )
    assert seen == {200: 25, 429: 35}


def test_promoting_and_rolling_back_under_load_drop_no_request(stack, deployment):
    url, own = urlsplit(deployment["predict_url"]), f"deployments/{deployment['id']}/"
    latest, answers, enough = {}, set(), threading.Event()

    def keep_asking(caller):
        with closing(http.client.HTTPConnection(url.netloc, timeout=120)) as connection:
            while not enough.is_set():
                connection.request(
                    "POST", url.path, BODY, {"Authorization": f"Bearer {deployment['key']}"}
                )
                reply = connection.getresponse()
                answer = json.load(reply)
                assert reply.status == 200, answer
                latest[caller] = answer["version"]
                answers.add((answer["version"], *answer["probabilities"][0]))

    def await_version(number):
        everyone = dict.fromkeys(range(len(callers)), number)
        wait_for(lambda: latest == everyone or any(caller.done() for caller in callers))

    with ThreadPoolExecutor(6) as pool:
        callers = [pool.submit(keep_asking, caller) for caller in range(6)]
        try:
            await_version(1)
            stack.post(f"{own}versions/", run=stack.linear_id)
            await_version(2)
            stack.post(f"{own}switch/", version=1)
            await_version(1)
        finally:
            enough.set()
    for caller in callers:
        caller.result()
    # Each version gave one answer of its own, so none was ever sent under the other's number.
    first, second = sorted(answers)
    assert (first[0], second[0]) == (1, 2)
    assert first[1:] != second[1:]


@pytest.mark.parametrize(("route", "met"), [("/predict", {200, 400}), ("/labels", {400})])
def test_generated_requests_meet_no_server_error_and_the_document_is_true(
    stack, deployment, route, met
):
    address = deployment["predict_url"].replace("/predict", "/openapi.json")
    headers = {"Authorization": f"Bearer {deployment['key']}"}
    served = call(stack.port + 1, urlsplit(address).path, headers=headers).json
    assert served == stack.caller.ask(f"deployments/{deployment['id']}/openapi.json")
    row = served["components"]["schemas"]["Row"]
    assert row["required"] == ["tenure", "calls", "plan", "bill"]
    operation = schemathesis.openapi.from_dict(served)[route]["POST"]
    seen, checks = set(), [not_a_server_error, status_code_conformance, response_schema_conformance]

    @given(st.one_of(*(operation.as_strategy(mode) for mode in schemathesis.GenerationMode)))
    @settings(suppress_health_check=list(HealthCheck))
    def ask(case):
        reply = case.call(served["servers"][0]["url"], session, headers=headers)
        case.validate_response(reply, checks=checks)
        seen.add(reply.status_code)

    with requests.Session() as session:
        session.trust_env = False
        ask()
    assert seen >= met


def test_stalled_uploads_keep_nobody_from_the_model(stack, deployment):
    stack.post(f"runs/{stack.run_id}/deployments/")  # With two, each has only its own places.
    wait_for(lambda: statuses(deployment) == {200})
    parts = urlsplit(deployment["predict_url"])
    headers = {"Authorization": f"Bearer {deployment['key']}", "Content-Length": len(BODY)}
    with ExitStack() as open_ones:
        stalled = [http.client.HTTPConnection(parts.netloc, timeout=120) for _ in range(12)]
        for connection in stalled:
            open_ones.enter_context(closing(connection))
            connection.request("POST", parts.path, BODY[:10], headers)
        assert statuses(deployment) == {200}
        # They are still being waited for, so the others did not merely outlast them.
        for connection in stalled:
            connection.send(BODY[10:])
        assert {connection.getresponse().status for connection in stalled} == {200}


def test_a_deployment_stops_and_restarts(stack, deployment):
    stack.post(f"deployments/{deployment['id']}/stop/")
    wait_for(lambda: statuses(deployment) == {403})
    stack.post(f"deployments/{deployment['id']}/restart/")
    wait_for(lambda: statuses(deployment) == {200})


def test_predictions_go_on_while_the_keys_cannot_be_read(stack, deployment):
    assert statuses(deployment) == {200}
    with closing(sqlite3.connect(stack.data_dir / "site.sqlite3", timeout=30)) as database:
        database.execute("ALTER TABLE serving_deployment RENAME TO away")
        try:
            wait_for(lambda: stack.output.count("Cannot read the keys") == 2)
            assert statuses(deployment) == {200}
            assert status(f"{stack.predict_url}/healthz", method="GET") == 200
        finally:
            database.execute("ALTER TABLE away RENAME TO serving_deployment")
    later = with_new_key(stack, deployment)
    wait_for(lambda: statuses(later) == {200})


def test_a_client_with_a_large_or_chunked_body_gets_its_answer(stack, deployment):
    url, key, large = deployment["predict_url"], deployment["key"], b" " * 30_000_000
    assert status(url, key, iter([BODY])) == 200
    assert status(url, key, large) == 413
    assert status(url, key, iter([large])) == 413
    assert status(url, "wrong", large) == 401
    assert status(url, key, method="GET") == 405
    assert status(f"{stack.predict_url}/predict", key, large) == 404


def test_the_server_imports_no_model_and_none_of_the_heavy_libraries(tmp_path):
    script = "import sys, config.predict_wsgi, serving.predict.urls; print(*sys.modules)"
    command, env = [sys.executable, "-c", script], clean_environment(tmp_path)
    modules = set(subprocess.check_output(command, env=env, text=True).split())
    assert "serving.predict.views" in modules
    assert not modules & {"pandas", "sklearn", "pyarrow", "allauth", "projects", "serving.models"}
