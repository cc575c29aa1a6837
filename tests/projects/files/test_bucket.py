"""The site with its files in S3."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.files.storage import InMemoryStorage
from django.core.files.uploadedfile import SimpleUploadedFile

from projects.web.outages import STORE_AWAY
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, upload


class Refusing(BaseHTTPRequestHandler):
    def refuse(self):
        self.send_error(403)

    do_HEAD = do_GET = do_PUT = refuse


@pytest.fixture(params=["down", "refusing"])
def broken_store(request, monkeypatch):
    """Settings for S3 at a port of this test's own."""
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with socket.socket() as deaf, HTTPServer(("127.0.0.1", 0), Refusing) as server:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        port = (deaf if request.param == "down" else server.socket).getsockname()[1]
        options = {"bucket_name": "files", "endpoint_url": f"http://127.0.0.1:{port}"}
        options |= {"access_key": "a", "secret_key": "b", "region_name": "us-east-1", "proxies": {}}
        yield {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
        server.shutdown()


def test_a_store_that_is_away_is_named_and_costs_nothing(team, split, settings, broken_store):
    owner, working = team.owner, settings.STORAGES
    owner.pages.raise_request_exception = owner.api.raise_request_exception = False
    settings.STORAGES = working | {"default": broken_store}

    page = owner.pages.get(f"/datasets/{split.dataset_id}/rows/")
    assert page.status_code == 503 and "file storage cannot be reached" in page.text
    body = {"file": SimpleUploadedFile("a.csv", b"a,b\n1,2\n")}
    sent = owner.api.post(f"/api/v1/projects/{team.project.pk}/datasets/", body, format="multipart")
    assert (sent.status_code, sent.json()) == (503, {"detail": STORE_AWAY.message})
    assert "Retry-After" in sent and team.project.datasets.count() == 1
    run = owner.api.post(f"/api/v1/splits/{split.pk}/runs/", {"model": "tree"}).json()
    assert (run["status"], run["error"]) == ("failed", STORE_AWAY.message)

    settings.STORAGES = working
    post(owner, f"jobs/{run['job']}/retry/")
    assert owner.api.get(f"/api/v1/runs/{run['id']}/").json()["rank"] == 1


def test_pages_of_rows_download_their_table_once(team, jobs_run, settings, monkeypatch):
    remote = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": remote}
    opened, open_ = [], InMemoryStorage._open
    monkeypatch.setattr(
        InMemoryStorage, "_open", lambda *asked: opened.append(asked[1]) or open_(*asked)
    )
    dataset = upload(team, as_csv(customers()))
    make_split(team, dataset)
    for page in 1, 2, 3:
        rows = team.owner.pages.get(f"/datasets/{dataset.pk}/rows/?page={page}").context["rows"]
        assert rows[0].id == 48 * (page - 1) + 1
    assert opened.count(dataset.table_file.name) == 1
