import pytest

from diagnostics import limits
from projects.jobs import actions as jobs
from projects.runs.models import Run
from serving import actions
from serving.models import Deployment
from serving.predict.routes import read_routes
from tests.examples import as_csv, songs
from tests.graphs import by_tenure
from tests.scenes import make_split, post, train, upload
from tests.serving.export.test_every_kind import uploaded


@pytest.fixture
def other(team, split):
    return train(team, split, "linear")


def answering(deployment):
    route = read_routes()[deployment.slug]
    return route.version, route.predictor


def promote(team, deployment, run, **more):
    route = f"/api/v1/deployments/{deployment.pk}/versions/"
    return team.member.api.post(route, {"run": run.pk, **more})


def switch(team, deployment, number):
    route = f"/api/v1/deployments/{deployment.pk}/switch/"
    return team.member.api.post(route, {"version": number})


def test_promoting_and_rolling_back_keep_the_address(team, run, other, deployed):
    made = promote(team, deployed, other).json()
    assert (made["number"], made["status"]) == (2, "done")
    assert made["replayed"] == run.split.sizes["dev"]
    assert answering(deployed) == (2, other.predictor.name)

    back = switch(team, deployed, 1).json()
    assert (back["run"], back["predict_url"]) == (run.pk, deployed.predict_url)
    assert answering(deployed) == (1, run.predictor.name)
    assert "no version 3" in switch(team, deployed, 3).json()["version"][0]


def test_a_version_that_answers_otherwise_than_it_scored_never_takes_over(
    team, run, other, deployed
):
    Run.objects.filter(pk=other.pk).update(predictor=run.predictor.name)
    made = promote(team, deployed, other).json()
    assert made["status"] == "failed"
    assert "was scored as" in made["error"]
    assert switch(team, deployed, 2).status_code == 400
    assert (answering(deployed)[0], Deployment.objects.get().stopped) == (1, False)


def test_a_first_version_that_fails_its_replay_stays_stopped(team, run, other):
    Run.objects.filter(pk=other.pk).update(predictor=run.predictor.name)
    own = f"deployments/{post(team.owner, f'runs/{other.pk}/deployments/')['id']}/"
    assert Deployment.objects.get().stopped
    assert "was scored as" in team.owner.pages.get(f"/{own}").text
    assert "failed its replay" in team.owner.api.post(f"/api/v1/{own}restart/").json()["detail"]


def test_a_late_replay_does_not_undo_a_later_choice(team, other, deployed, monkeypatch):
    with monkeypatch.context() as queued:
        queued.setattr(jobs, "nudge", lambda: None)
        assert promote(team, deployed, other).json()["status"] == "queued"
    assert answering(deployed)[0] == 1
    assert switch(team, deployed, 2).status_code == 400
    switch(team, deployed, 1)
    jobs.nudge()
    assert deployed.versions.get(number=2).done
    assert answering(deployed)[0] == 1


def test_a_run_that_breaks_a_limit_is_deployed_only_on_purpose(team, run):
    limit = {"kind": "size", "bound": 0.000001}
    goal = {"target": "left", "limits": [limit], "reason": "It must fit on a watch."}
    post(team.owner, f"projects/{team.project.pk}/goals/", goal)
    refusal = team.owner.api.post(f"/api/v1/runs/{run.pk}/deployments/")
    assert "Size at most" in refusal.json()["run"][0]
    assert "Size at most" in team.owner.pages.post(f"/runs/{run.pk}/deploy/").text
    assert not Deployment.objects.exists()

    team.owner.pages.post(f"/runs/{run.pk}/deploy/", {"anyway": "true"})
    assert "Size at most" in Deployment.objects.get().current.objections[0]


def test_a_run_that_needs_more_columns_is_promoted_only_on_purpose(team, split, run):
    narrow, _ = actions.deploy(train(team, split, drop=["plan"]), by=team.owner.user)
    assert "needs “plan”" in promote(team, narrow, run).json()["run"][0]
    assert promote(team, narrow, run, anyway=True).json()["status"] == "done"


def test_a_model_too_large_for_the_server_is_refused_even_on_purpose(team, run, settings):
    settings.PREDICT_MEMORY_MB = 0.001
    refusal = team.owner.api.post(f"/api/v1/runs/{run.pk}/deployments/", {"anyway": True})
    assert "Train a smaller one" in refusal.json()["run"][0]


def test_a_quantity_and_several_labels_pass_their_replays(team, dataset):
    bill = train(team, make_split(team, dataset, target="bill"), "linear")
    assert actions.deploy(bill, by=team.owner.user)[0].current.replayed
    moods = make_split(team, upload(team, as_csv(songs())), ["loud", "fast"], reason="Other data.")
    assert actions.deploy(train(team, moods, "linear"), by=team.owner.user)[0].current.replayed


def test_a_replay_that_runs_out_of_time_stops_nothing_and_can_be_tried_again(
    team, split, monkeypatch
):
    run = uploaded(team, split, by_tenure(), inputs={"x": ["tenure"]})
    with monkeypatch.context() as busy:
        busy.setattr(limits, "ONNX_SECONDS", 0)
        version = actions.deploy(run, by=team.owner.user)[0].current
    assert "stopped at the limit" in version.error
    assert (version.faulty, Deployment.objects.get().stopped) == (False, False)
    jobs.retry(version.job, by=team.owner.user)
    assert Deployment.objects.get().current.replayed == split.sizes["dev"]
