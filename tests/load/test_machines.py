"""A site, a prediction server and two workers that share Postgres, Redis and S3, and no disk."""

import json
import signal
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from tests.cluster import Cluster, s3_server
from tests.crowd import call, enrol
from tests.examples import as_csv, customers
from tests.servers import Redis, new_database
from tests.stack import wait_for

WORKERS = ("first", "second")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    with ExitStack() as stack:
        s3, variables = stack.enter_context(s3_server(folder / "s3"))
        database = stack.enter_context(new_database())
        redis = stack.enter_context(closing(Redis(folder)))
        cluster = Cluster(folder, DATABASE_URL=database, REDIS_URL=redis.url, **variables)
        stack.enter_context(closing(cluster))
        cluster.serve("site")
        cluster.serve("predict")
        for name in WORKERS:
            cluster.serve("worker", name=name)
        cluster.s3, cluster.teams = s3, enrol(cluster, teams=4, seats=1)
        cluster.database = stack.enter_context(psycopg.connect(database, autocommit=True))
        cluster.wait_until_ready()
        yield cluster
        print(cluster.output)


@pytest.fixture
def only(site):
    """Pauses the workers that are not named."""

    def only(*names):
        wait_for(lambda: not jobs(site, "ended IS NULL"))
        for name in WORKERS:
            site.servers[name].send_signal(signal.SIGCONT if name in names else signal.SIGSTOP)

    yield only
    for name in WORKERS:
        site.servers[name].send_signal(signal.SIGCONT)


def jobs(site, where):
    query = f"SELECT id FROM jobs_job WHERE {where} ORDER BY started"
    return [pk for (pk,) in site.database.execute(query)]


def split_of(team):
    return team.students[0].split(team.project, as_csv(customers()), "left")


def test_each_worker_builds_on_the_others_files_through_to_a_prediction(site, only):
    team = site.teams[0]
    [student] = team.students
    only("first")
    split = split_of(team)
    only("second")
    run = student.make(f"splits/{split}/runs/", {"model": "tree", "params": {"max_depth": 3}})
    only("first")
    tally = student.make(f"runs/{run['id']}/tallies/", {"size": 3})
    deployment = student.api(f"runs/{run['id']}/deployments/", {}).json
    only("second")
    new = {"file": ("new.csv", as_csv(customers(5)))}
    batch = student.make(f"deployments/{deployment['id']}/batches/", new)

    rows = [{"tenure": tenure, "calls": 2, "plan": "basic", "bill": 26} for tenure in (8, 55)]
    headers = {"Authorization": f"Bearer {deployment['key']}", "Content-Type": "application/json"}
    path = urlsplit(deployment["predict_url"]).path
    answer = call(site.port + 1, path, json.dumps({"rows": rows}), headers)
    assert answer.json["predictions"] == ["yes", "no"]

    assert len(student.page(f"/batches/{batch['id']}/predictions.csv").text.splitlines()) == 6
    dataset = student.api(f"splits/{split}/").json["dataset"]
    for page in (
        *(f"/datasets/{dataset}/{tail}" for tail in ("", "rows/", "rows.csv")),
        *(f"/runs/{run['id']}/{tail}" for tail in ("", "scores/", "patterns/")),
        *(f"/projects/{team.project}/{tail}" for tail in ("", "export.zip", "report.html")),
        f"/splits/{split}/",
        f"/tallies/{tally['id']}/",
        f"/tallies/{tally['id']}/examples/1/",
    ):
        assert student.page(page).status == 200, page

    assert not list(site.folder.glob("*/files/*"))
    stored = {
        it["Key"]: it["Size"] for it in site.s3.list_objects_v2(Bucket="mlrounds")["Contents"]
    }
    # The scored file's upload has been let go, and waits for the collector.
    in_use = sum(stored.values()) - stored["ready"] - len(new["file"][1])
    assert student.api(f"projects/{team.project}/storage/").json["used"] == in_use


def test_fifty_runs_delay_another_teams_first_by_at_most_one_and_workers_share(site, only):
    teams = site.teams[1:]
    splits = [split_of(team) for team in teams]
    greedy, modest, third = (team.students[0] for team in teams)
    # With only one worker, nothing but the order of turns lets the second team in.
    only()
    many = [
        greedy.api(f"splits/{splits[0]}/runs/", {"model": "tree"}).json["job"] for _ in range(50)
    ]
    one = modest.api(f"splits/{splits[1]}/runs/", {"model": "tree"}).json["job"]
    assert modest.api(f"jobs/{one}/").json["place"] == 2
    assert "number 2 in the queue" in modest.page(f"/jobs/{one}/progress/").text
    assert [greedy.api(f"jobs/{job}/").json["place"] for job in many] == [1, *range(3, 52)]

    site.servers["first"].send_signal(signal.SIGCONT)
    wait_for(lambda: jobs(site, f"id = {one} AND status = 'done'"))
    assert jobs(site, f"id >= {many[0]} AND started IS NOT NULL")[:2] == [many[0], one]

    # Each worker takes one job at a time, so two at once are one each.
    site.servers["second"].send_signal(signal.SIGCONT)
    for _ in range(5):
        third.api(f"splits/{splits[2]}/runs/", {"model": "tree"})
    wait_for(lambda: len(jobs(site, "status = 'running'")) == 2)
    assert jobs(site, "status = 'failed'") == []


def test_workers_give_way_to_pages(site):
    niceness = {name: psutil.Process(it.pid).nice() for name, it in site.servers.items()}
    assert niceness["first"] > niceness["site"] == niceness["predict"]
