import io
import json
import re
import zipfile

import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from projects.runs.actions import annotate_run, reveal_test_score
from projects.runs.deleting.actions import delete_run
from projects.teams.next_steps import add_next_step
from tests import photos, tallying
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def get(team, page, person=None):
    reply = (person or team.member).pages.get(f"/projects/{team.project.pk}/{page}")
    assert reply.status_code == 200
    return reply


def mark_some(team, run):
    tally = post(team.owner, f"runs/{run.pk}/tallies/", {"size": 5, "categories": ["=New", "Old"]})
    for item in tally["items"][:3]:
        route = f"/api/v1/tallies/{tally['id']}/marks/{item}/"
        assert team.reviewer.api.put(route, {"categories": ["=New"]}).status_code == 200


def exported(team, person=None):
    return zipfile.ZipFile(io.BytesIO(get(team, "export.zip", person).getvalue()))


def table(archive, name):
    return pd.read_csv(archive.open(name), encoding="utf-8-sig")


def test_the_timeline_says_who_did_what_newest_first(team, run):
    mark_some(team, run)
    add_next_step(team.project, "Get more {rows}", owner=None, by=team.member.user)
    reveal_test_score(run, by=team.member.user)
    post(team.owner, f"runs/{run.pk}/deployments/")
    events = get(team, "timeline/").context["events"]
    assert [f"{it.who.partition('@')[0]} {it.did}" for it in events] == [
        "owner deployed run 1",
        "member looked at run 1 on test",
        "member added a next step",
        "reviewer marked 3 examples in tally 1",
        "owner started tally 1",
        "owner started run 1",
        "owner made split 1",
        "owner set goal 1",
        "owner added customers.csv",
    ]
    assert events[2].detail == "Get more {rows}"
    assert {team.member.pages.get(it.link).status_code for it in events} == {200}


def test_a_long_timeline_is_paged_at_the_same_number_of_queries(team, django_assert_num_queries):
    def add(count):
        for number in range(count):
            add_next_step(team.project, f"Step {number}", owner=None, by=team.member.user)

    add(1)
    with CaptureQueriesContext(connection) as short:
        get(team, "timeline/")
    queries = len(short)
    add(60)
    with django_assert_num_queries(queries):
        assert len(get(team, "timeline/?page=2").context["events"]) == 11


def test_an_empty_project_has_a_report_and_a_zip(team):
    assert "No goal has been set." in get(team, "report.html").text
    assert exported(team).namelist() == ["README.txt", "project.json", "runs.csv"]


def test_the_report_needs_nothing_beside_it_and_keeps_the_teams_words_as_text(team, run):
    mark_some(team, run)
    annotate_run(run, note="<script>alert(1)</script>", by=team.owner.user)
    report = get(team, "report.html?save")
    assert report["Content-Disposition"] == 'attachment; filename="churn-report.html"'
    assert "&lt;script&gt;alert(1)" in report.text
    assert not re.search(r"<script|<link|href=|url\(", report.text)
    sources = re.findall(r'src="(.{26})', report.text)
    assert sources == ["data:image/svg+xml;base64,"] * 3
    assert run.evaluation.report.summary.about_theirs in report.text
    assert "The test set is still sealed." in report.text


def test_the_report_is_about_the_run_that_was_tested_even_if_another_is_better(team, split):
    runs = [train(team, split, params={"max_depth": depth}) for depth in (3, 30)]
    best, worst = sorted(runs, key=lambda run: run.evaluation.dev_error)
    assert get(team, "report.html").context["run"] == best
    reveal_test_score(worst, by=team.owner.user)
    assert f"{worst} has a test error of" in get(team, "report.html").text


def test_the_zip_is_enough_to_work_out_a_runs_dev_error(team, run):
    archive = exported(team)
    assert archive.testzip() is None
    assert json.load(archive.open("project.json"))["format"] == 2
    rows = table(archive, "data/dataset-1.csv").merge(table(archive, "runs/1/predictions.csv"))
    dev = rows[rows["part"] == "dev"]
    wrong = (dev["left"] != dev["predicted"]).mean()
    assert abs(wrong - table(archive, "runs.csv")["dev_error"][0]) < 1e-12
    assert json.load(archive.open("runs/1/report.json")) == run.evaluation.report.as_dict()


def test_the_zip_has_no_test_label_and_no_test_prediction(team, run):
    archive, sealed = exported(team), set(run.split.load().ids_in("test"))
    rows = table(archive, "data/dataset-1.csv")
    assert set(rows["row_id"][rows["left"].isna()]) == sealed
    on_train = pd.read_parquet(archive.open("runs/1/train-predictions.parquet"))
    predicted = [*on_train["row_id"], *table(archive, "runs/1/predictions.csv")["row_id"]]
    assert sorted(predicted) == sorted(set(rows["row_id"]) - sealed)


def test_the_zip_is_enough_to_work_out_a_runs_train_error(team, split):
    run, archive = train(team, split, "linear"), exported(team)
    on_train = pd.read_parquet(archive.open("runs/1/train-predictions.parquet"))
    rows = table(archive, "data/dataset-1.csv").merge(on_train)
    assert abs((rows["left"] != rows["predicted"]).mean() - run.evaluation.train_error) < 1e-12
    assert ((rows["probability of yes"] > 0.5) == (rows["predicted"] == "yes")).all()


def test_the_zip_shows_a_teammates_marks_only_after_ones_own(team, run):
    mark_some(team, run)
    marked_by = table(exported(team), "tallies/tally-1.csv")["Marked by"]
    assert marked_by.isna().all()
    tallying.mark(team.member, run.tallies.get(), 2)
    marked_by = table(exported(team), "tallies/tally-1.csv")["Marked by"]
    assert marked_by.dropna().to_dict() == {1: "reviewer@example.org, member@example.org"}


def test_a_pool_in_the_zip_can_be_uploaded_again(team, jobs_run):
    def send(content):
        body = {"file": SimpleUploadedFile("walls.zip", content)}
        return post(team.owner, f"projects/{team.project.pk}/pools/", body, format="multipart")

    first, archive = send(photos.zipped(photos.walls(5))), exported(team)
    assert json.load(archive.open("project.json"))["pools"] == [
        {"pool": 1, "id": first["id"], "name": "walls.zip", "images": 5}
    ]
    send(archive.read("pools/pool-1.zip"))
    again, original = team.project.pools.all()
    assert again.load() == original.load()


def test_a_run_that_is_deleted_during_the_download_does_not_spoil_the_zip(team, split, run):
    second, sent = train(team, split), b""
    chunks = iter(get(team, "export.zip").streaming_content)
    while b"runs/1/" not in sent:
        sent += next(chunks)
    delete_run(second, by=team.owner.user)
    assert zipfile.ZipFile(io.BytesIO(sent + b"".join(chunks))).testzip() is None


def test_formulas_in_the_zip_stay_text(team, jobs_run):
    frame = customers()
    frame["left"] = "=" + frame["left"]
    run = train(team, make_split(team, upload(team, as_csv(frame))))
    annotate_run(run, note="@SUM(A1)", by=team.owner.user)
    mark_some(team, run)
    archive = exported(team, team.reviewer)
    assert table(archive, "runs.csv")["note"][0] == "'@SUM(A1)"
    assert table(archive, "runs/1/predictions.csv")["predicted"].str.startswith("'=").all()
    assert table(archive, "tallies/tally-1.csv")["'=New"][:3].tolist() == [1, 1, 1]


def test_a_quantity_is_reported_and_exported_too(team, dataset):
    run = train(team, make_split(team, dataset, "bill"), "linear")
    report = get(team, "report.html").text
    assert "Residuals, on dev" in report
    assert "Number (3): tenure, calls, bill" in report
    archive = exported(team)
    rows = table(archive, "data/dataset-1.csv").merge(table(archive, "runs/1/predictions.csv"))
    dev = rows[rows["part"] == "dev"]
    rmse = ((dev["bill"] - dev["predicted"]) ** 2).mean() ** 0.5
    assert abs(rmse - run.evaluation.dev_error) < 1e-9
