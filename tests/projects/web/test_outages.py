import io
import json

import psycopg
import pytest
import requests
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from mlrounds_client.connection import Connection, Unreachable

from projects.web.outages import DATABASE_AWAY, DISK_FULL, outage_behind
from tests.projects.jobs.kinds import fill_disk, fill_sqlite
from tests.stack import free_ports


def lose_postgres(*_):
    try:
        psycopg.connect(host="127.0.0.1", port=free_ports())
    except psycopg.OperationalError as error:
        raise OperationalError from error


@pytest.fixture
def owner(team):
    team.owner.pages.raise_request_exception = team.owner.api.raise_request_exception = False
    return team.owner


@pytest.mark.parametrize(
    ("failure", "status", "words"),
    [(fill_sqlite, 507, "disk is full"), (lose_postgres, 503, "database is restarting")],
)
def test_a_page_and_a_route_name_the_cause_when_every_query_fails(owner, failure, status, words):
    with connection.execute_wrapper(failure):
        page = owner.pages.post("/projects/new/", {"name": "Churn"})
        route = owner.api.get("/api/v1/projects/")
    assert (page.status_code, route.status_code) == (status, status)
    assert words in page.text
    assert "Reloading it sends what you entered again" in page.text
    assert words in route.json()["detail"]
    assert ("Retry-After" in route) == (status == 503)


@pytest.mark.parametrize(
    "writer",
    [
        "projects.files.store._write_synced",
        "django.core.files.uploadhandler.MemoryFileUploadHandler.receive_data_chunk",
    ],
)
def test_an_upload_that_finds_no_room_is_not_blamed_on_its_sender(owner, team, monkeypatch, writer):
    monkeypatch.setattr(writer, fill_disk)
    file = SimpleUploadedFile("a.csv", b"a,b\n1,2\n")
    route = f"/api/v1/projects/{team.project.pk}/datasets/"
    reply = owner.api.post(route, {"file": file}, format="multipart")
    assert (reply.status_code, reply.json()) == (507, {"detail": DISK_FULL.message})
    assert not team.project.datasets.exists()


def test_a_bug_in_a_query_is_not_passed_off_as_an_outage(owner):
    with connection.execute_wrapper(lambda run, _, *rest: run("SELECT nothing", None, *rest[1:])):
        page, route = owner.pages.get("/"), owner.api.get("/api/v1/projects/")
    assert (page.status_code, route.status_code) == (500, 500)
    assert "The fault is ours" in page.text
    assert "The fault is ours" in route.json()["detail"]


@pytest.mark.parametrize(
    ("cause", "outage"),
    [
        (psycopg.errors.DiskFull, DISK_FULL),
        (psycopg.errors.AdminShutdown, DATABASE_AWAY),
        (psycopg.errors.TooManyConnections, DATABASE_AWAY),
        (psycopg.errors.DeadlockDetected, None),
    ],
)
def test_postgres_is_read_by_its_codes(cause, outage):
    error = OperationalError()
    error.__cause__ = cause()
    assert outage_behind(error) is outage


def test_the_client_passes_on_why_the_site_could_not_save(monkeypatch):
    reply = requests.Response()
    reply.status_code, reply.headers["Content-Type"] = 507, "application/json"
    reply.raw = io.BytesIO(json.dumps({"detail": DISK_FULL.message}).encode())
    monkeypatch.setattr(requests.Session, "request", lambda *_, **__: reply)
    with pytest.raises(Unreachable, match="disk is full"):
        Connection("http://testserver", "token").ask("GET", "/api/v1/projects/")


def test_sqlite_syncs_the_folder_after_deleting_its_journal(db):
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (3,)
