import errno

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from diagnostics.predictions import Outputs
from projects.runs.deleting.actions import delete_run
from projects.runs.goals import CARRY_OVER
from projects.runs.models import Run
from projects.runs.rows import predicted_rows
from projects.runs.scoring import score
from projects.web.outages import DISK_FULL
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def test_added_rows_rescore_the_stored_model_without_retraining(team, dataset, split):
    run = train(team, split, drop=["bill"])
    more = {"file": SimpleUploadedFile("more.csv", as_csv(customers(300, seed=1)))}
    post(team.owner, f"datasets/{dataset.pk}/uploads/", more, format="multipart")
    carried = Run.objects.get(origin=run)
    assert (carried.predictor.name, carried.rank) == (run.predictor.name, 1)

    dev, report = predicted_rows(carried, "dev")[:], carried.evaluation.report
    assert len(dev) == carried.split.sizes["dev"] > split.sizes["dev"]
    served = run.load_predictor().predict_rows([row.inputs for row in dev]).predictions
    wrong = [said != row.actual for said, row in zip(served, dev, strict=True)]
    assert report.errors.dev.value == pytest.approx(np.mean(wrong))
    # The added training rows are not counted as rows that it learnt from.
    assert report.errors.train.n == len(predicted_rows(carried, "train")) == split.sizes["train"]

    assert f"run {carried.number}</a>" in team.owner.pages.get(run.get_absolute_url()).text
    assert "without retraining" in team.owner.pages.get(carried.get_absolute_url()).text
    post(team.owner, f"runs/{carried.pk}/analyses/", {"kind": "importance"})
    post(team.owner, f"runs/{carried.pk}/tallies/", {"size": 5, "categories": ["Odd"]})
    refit = team.owner.api.post(f"/api/v1/runs/{carried.pk}/analyses/", {"kind": "ablation"})
    assert "earlier split" in refit.json()["run"][0]


def test_a_model_is_never_scored_on_rows_it_was_trained_on(team, dataset, run):
    make_split(team, dataset, plan={"seed": 7})
    assert "It was trained on" in Run.objects.get().why_not_carried
    assert "Train it again on split 2" in team.owner.pages.get(run.get_absolute_url()).text
    assert "could not honestly" in team.owner.pages.get(f"/projects/{team.project.pk}/runs/").text


def test_the_same_file_uploaded_afresh_is_not_trusted(team, run):
    make_split(team, upload(team, as_csv(customers().iloc[::-1])))
    assert "other data" in Run.objects.get().why_not_carried


def test_runs_on_different_dev_sets_are_neither_ranked_together_nor_compared(team, dataset, run):
    later = train(team, make_split(team, dataset, plan={"seed": 7}), "linear")
    assert [it.rank for it in Run.objects.all()] == [1, 1]
    assert list(team.owner.pages.get(f"/projects/{team.project.pk}/runs/").context["runs"]) == [
        later
    ]
    reply = team.owner.api.get(f"/api/v1/runs/{later.pk}/against/{run.pk}/")
    assert "different dev sets" in reply.json()["run"][0]
    assert (
        "different dev sets"
        in team.owner.pages.get(f"/projects/{team.project.pk}/runs/compare/").text
    )


def test_a_version_is_kept_for_a_rescored_run_that_was_worked_on(team, dataset, run):
    more = {"file": SimpleUploadedFile("more.csv", as_csv(customers(50, seed=1)))}
    grown = post(team.owner, f"datasets/{dataset.pk}/uploads/", more, format="multipart")
    carried = Run.objects.get(origin=run)
    tally = post(team.owner, f"runs/{carried.pk}/tallies/", {"size": 5, "categories": ["Odd"]})
    assert team.owner.api.delete(f"/api/v1/datasets/{grown['id']}/").status_code == 400
    assert carried.tallies.get().pk == tally["id"]


@pytest.mark.parametrize("change", ["goal", "dev set"])
def test_a_run_that_is_deleted_while_all_are_scored_again_stops_no_other(
    team, dataset, split, monkeypatch, change
):
    doomed, kept = train(team, split), train(team, split, "linear")

    def delete_first(run, *rest):
        evaluation = score(run, *rest)
        if doomed.pk in (run.pk, run.origin_id):
            delete_run(Run.objects.get(pk=doomed.pk), by=team.owner.user)
        return evaluation

    for module in "tasks", "carrying":
        monkeypatch.setattr(f"projects.runs.{module}.score", delete_first)
    if change == "goal":
        post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left", "metric": "f1"})
    else:
        more = {"file": SimpleUploadedFile("more.csv", as_csv(customers(50, seed=1)))}
        post(team.owner, f"datasets/{dataset.pk}/uploads/", more, format="multipart")
    connection.check_constraints()  # As a real commit would.
    assert {run.origin_id or run.pk for run in Run.objects.filter(rank=1)} == {kept.pk}


def test_a_full_disk_fails_the_job_and_is_no_reason_of_the_runs(team, dataset, run, monkeypatch):
    def no_room(outputs, file):
        raise OSError(errno.ENOSPC, "No space left on device")

    more = {"file": SimpleUploadedFile("more.csv", as_csv(customers(300, seed=1)))}
    with monkeypatch.context() as full:
        full.setattr(Outputs, "save", no_room)
        post(team.owner, f"datasets/{dataset.pk}/uploads/", more, format="multipart")
    job = team.project.jobs.get(kind=CARRY_OVER)
    assert (job.status, job.error) == ("failed", DISK_FULL.message)
    assert Run.objects.get().why_not_carried == ""
    assert "Try again</button>" in team.owner.pages.get(f"/projects/{team.project.pk}/runs/").text
    team.owner.pages.post(f"/jobs/{job.pk}/retry/")
    assert Run.objects.get(origin=run).done
