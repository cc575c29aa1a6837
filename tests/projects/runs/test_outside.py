import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from projects.runs.models import Run
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def predictions_of(run, *parts):
    outputs = run.load_outputs()
    said = outputs.predictions.of(np.sort(run.split.load().ids_in(*parts)))
    frame = pd.DataFrame(
        said.probabilities, columns=[f"probability of {c}" for c in outputs.classes]
    )
    return frame.assign(row_id=said.ids).sample(frac=1, random_state=0)


def send(team, split, frame, key=None, **details):
    reply = team.member.api.post(
        f"/api/v1/splits/{split.pk}/predictions/",
        {"file": SimpleUploadedFile("said.csv", as_csv(frame)), **details},
        format="multipart",
        headers={"Idempotency-Key": key} if key else {},
    )
    assert reply.status_code == 201, reply.content
    return Run.objects.get(pk=reply.json()["id"])


def page(team, path, **query):
    reply = team.member.pages.get(path, query, follow=True)
    assert reply.status_code == 200, path
    return b"".join(reply.streaming_content) if reply.streaming else reply.content.decode()


def test_it_scores_as_the_run_with_the_same_outputs_and_works_everywhere(team, jobs_run):
    # With enough dev rows that the run trained here needs no fits out of fold.
    run = train(team, make_split(team, upload(team, as_csv(customers(1100))), reference=0.1))
    details = {"name": "<b>Net", "params": '{"lr": 0.1}', "losses": "[3, 2, 1]", "commit": "abc12"}
    frame = predictions_of(run, "train", "dev", "test")
    outside = send(team, run.split, frame, parent_run=run.pk, **details)
    ours, theirs = run.evaluation.report, outside.evaluation.report
    for part in ("errors", "gaps", "verdict", "confusion", "classes", "slices", "baselines"):
        assert getattr(theirs, part) == getattr(ours, part)
    assert "agree on every dev row" in outside.evaluation.outcome_sentence

    own, project = f"/runs/{outside.pk}", f"/projects/{team.project.pk}"
    text = page(team, f"{own}/")
    assert "&lt;b&gt;Net" in text and "self-reported: lr 0.1" in text and "abc12" in text
    assert "cannot be deployed" in text and "advice=" not in text
    assert "epoch, self-reported" in page(team, f"{own}/scores/")
    assert "only predictions" in page(team, f"{own}/analyses/")
    assert "lr (self-reported)" in page(team, f"{project}/runs/compare/")
    assert "trained elsewhere" in page(team, f"/splits/{run.split_id}/runs/new/", like=2)
    assert "Run 2" in page(team, f"{project}/runs/", model="outside")
    for path in ("patterns/", "labels/", "charts/loss.svg"):
        page(team, f"{own}/{path}")
    for path in ("", "runs.csv", "report.html", "timeline/"):
        page(team, f"{project}/{path}")
    with zipfile.ZipFile(io.BytesIO(page(team, f"{project}/export.zip"))) as archive:
        first, second = (it for it in archive.namelist() if it.endswith("predictions.csv"))
        assert archive.read(first) == archive.read(second)

    assert len(post(team.member, f"runs/{outside.pk}/tallies/", {"size": 3})["items"]) == 3
    for kind in ("queue", "test", "humans"):
        post(team.member, f"runs/{outside.pk}/labellings/", {"kind": kind})
    row = team.member.api.get(f"/api/v1{own}/predictions/").json()["results"][0]
    assert set(row["inputs"]) == {"tenure", "calls", "plan", "bill"}
    refused = team.member.api.post(f"/api/v1{own}/deployments/", {})
    assert "trained elsewhere" in refused.json()["run"][0]

    test = frame.set_index("row_id").loc[run.split.load().ids_in("test")]
    labels = run.split.dataset.load().frame.loc[test.index, "left"]
    wrong = ((test["probability of yes"] > 0.5) != (labels == "yes")).mean()
    assert post(team.member, f"runs/{outside.pk}/test-looks/")["error"]["value"] == pytest.approx(
        wrong
    )


def test_dev_alone_gets_no_verdict_and_spends_no_look(team, run):
    frame = predictions_of(run, "dev")
    labels = np.where(frame["probability of yes"] > 0.5, "yes", "no")
    outside = send(team, run.split, frame[["row_id"]].assign(predicted=labels))
    report = outside.evaluation.report
    assert (report.verdict, report.gaps.bias, report.gaps.variance) == ("unclear", None, None)
    assert "Send predictions for the training rows" in page(team, f"/runs/{outside.pk}/")
    for path in ("scores/", "patterns/", "labels/", "charts/ladder.svg"):
        page(team, f"/runs/{outside.pk}/{path}")
    post(team.member, f"runs/{outside.pk}/tallies/", {"size": 3})
    post(team.member, f"runs/{outside.pk}/labellings/", {"kind": "queue"})
    reply = team.member.api.post(f"/api/v1/runs/{outside.pk}/test-looks/")
    assert "without predictions for the test rows" in reply.json()["detail"]
    assert not team.project.test_looks.exists()

    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left", "metric": "roc_auc"})
    assert "no probabilities" in page(team, f"/runs/{outside.pk}/")


def test_a_repeat_under_one_key_makes_no_second_run(team, run):
    frame = predictions_of(run, "dev")
    first = send(team, run.split, frame, "once")
    assert send(team, run.split, frame, "once") == first
    assert send(team, run.split, frame, "again") != first
    assert send(team, run.split, frame, "once", name="Other") != first


def test_self_reported_figures_meet_limits_and_are_marked(team, run):
    from diagnostics.goal import Limit
    from projects.runs.goals import set_goal

    limits = (Limit("latency", 10), Limit("size", 5))
    set_goal(team.project, replace(run.goal.value, limits=limits), reason="", by=team.owner.user)
    latency, size = send(
        team, run.split, predictions_of(run, "dev"), latency_ms=40
    ).evaluation.unmet
    assert latency.met is False and "self-reported" in latency.shown
    assert size.met is None


def test_the_page_takes_a_file_and_a_bad_one_fails_with_its_reason(team, run):
    frame = predictions_of(run, "dev")
    body = {"file": SimpleUploadedFile("said.csv", as_csv(frame[1:])), "params": "lr = 0.1"}
    body["losses"] = "0.9,0.5 0,25"
    reply = team.member.pages.post(f"/splits/{run.split_id}/predictions/", body, follow=True)
    assert f"dev rows: ids {frame['row_id'].iloc[0]}." in reply.content.decode()
    failed = Run.objects.get(number=2)
    assert (failed.recipe.params, failed.delivery.losses) == ({"lr": "0.1"}, [0.9, 0.5, 0.25])


def test_the_download_has_no_test_labels(team, split):
    rows = pd.read_csv(io.BytesIO(page(team, f"/splits/{split.pk}/rows.csv")))
    assert rows["part"].value_counts().to_dict() == split.sizes
    assert (rows["left"].isna() == (rows["part"] == "test")).all()


def test_typed_figures_get_a_verdict(team):
    path = f"/projects/{team.project.pk}/figures/"
    typed = {"reference": 1, "train": 8, "train_rows": 9000, "dev": 10, "dev_rows": 3000}
    assert "Your model underfits" in page(team, path, **typed)
    assert "or neither" in page(team, path, **typed, train_dev=9)


def test_a_course_that_withholds_verdicts_withholds_this_one(classroom):
    classroom.course.hide_verdicts = True
    classroom.course.save()
    typed = {"reference": 1, "train": 8, "train_rows": 9000, "dev": 10, "dev_rows": 3000}
    reply = classroom.ada.pages.get(f"/projects/{classroom.red.pk}/figures/", typed)
    assert b"underfits" not in reply.content and b"diagnosis of its own" in reply.content


def test_a_quantity_with_train_dev_is_told_what_to_send_and_survives_a_new_split(team, dataset):
    split = make_split(team, dataset, "bill", {"train_dev": 0.1})
    ids = split.load().ids_in("train", "dev")
    said = pd.DataFrame({"row_id": ids, "predicted": np.resize([28, 30], len(ids))})
    run = send(team, split, said, drop='["calls"]')
    rows = said.set_index("row_id").join(dataset.load().frame).loc[split.load().ids_in("dev")]
    report = run.evaluation.report
    assert report.errors.dev.value == pytest.approx(
        ((rows.predicted - rows.bill) ** 2).mean() ** 0.5
    )
    assert (report.task, report.gaps.variance) == ("regression", None)
    assert "calls" not in run.load_outputs().inputs
    assert "and for all of train-dev" in page(team, f"/runs/{run.pk}/")
    post(team.member, f"runs/{run.pk}/tallies/", {"size": 3})
    post(team.owner, f"datasets/{dataset.pk}/splits/", {"seed": 1, "reason": "New."})
    assert "no stored model" in page(team, f"/runs/{run.pk}/")
