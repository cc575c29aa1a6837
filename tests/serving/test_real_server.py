import http.client
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from benchmarks.rivals.site import Caller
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
        caller, file = Caller(stack), stack.folder / "customers.csv"
        file.write_bytes(as_csv(customers()))
        stack.run_id = caller.diagnosed(file, "left", "tree")["id"]
        stack.post = lambda route: caller.api(route, {})
        yield stack


@pytest.fixture
def deployment(stack):
    return stack.post(f"runs/{stack.run_id}/deployments/")


def statuses(deployment):
    """Of enough connections at once that both workers take some."""
    url, key = deployment["predict_url"], deployment["key"]
    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(lambda _: status(url, key, BODY), range(40)))


def test_a_new_key_works_at_once_on_every_worker_and_the_old_one_dies(stack, deployment):
    assert statuses(deployment) == {200}
    replaced = stack.post(f"deployments/{deployment['id']}/key/")
    assert statuses(replaced) == {200}
    wait_for(lambda: statuses(deployment) == {401})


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
    wait_for(lambda: statuses(stack.post(f"deployments/{deployment['id']}/key/")) == {200})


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
