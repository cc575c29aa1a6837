import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import FileField

from projects.files import store
from projects.jobs.models import Job
from projects.jobs.nudges import nudge
from projects.runs.actions import start_baseline
from projects.teams import quota
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def storage(team):
    return team.owner.api.get(f"/api/v1/projects/{team.project.pk}/storage/").json()


def free(team, kind, pk):
    return team.member.api.delete(f"/api/v1/projects/{team.project.pk}/storage/{kind}/{pk}/")


@pytest.fixture
def leave_space(team, settings):
    def leave(spare):
        settings.TEAM_STORAGE_MB = (storage(team)["used"] + spare + 0.5) / 1e6

    return leave


def test_every_stored_file_counts_for_a_team():
    fields = {
        (model, field.name)
        for model in apps.get_models()
        for field in model._meta.local_fields
        if isinstance(field, FileField)
    }
    assert {
        f"{model.__name__}.{name}"
        for model, name in fields - quota.counted_fields()
        if model._meta.app_label != "semester"  # A shared task is its course's.
    } == {"Dataset.answers_file", "Version.predictor"}  # The course's again, and the run's own.


def test_usage_is_the_size_on_disk_with_a_shared_upload_counted_once(team, run):
    post(team.owner, f"runs/{run.pk}/tallies/", {"size": 3})
    dataset = run.split.dataset
    later = post(team.owner, f"datasets/{dataset.pk}/readings/", {"file": 0, "options": {}})
    names = {
        name
        for model, field in quota.counted_fields()
        for name in model.objects.values_list(field, flat=True)
    } - {""}
    assert later["id"] != dataset.pk
    assert storage(team)["used"] == sum(map(default_storage.size, names))


@pytest.mark.parametrize(
    "route",
    [
        "projects/{project}/datasets/",
        "datasets/{dataset}/uploads/",
        "splits/{split}/predictions/",
        "splits/{split}/onnx-models/",
        "projects/{project}/pools/",
        "projects/{project}/results/",
        "deployments/{deployment}/batches/",
    ],
)
def test_an_upload_that_does_not_fit_is_refused_before_it_is_stored(
    team, run, leave_space, monkeypatch, route
):
    ids = {"project": team.project.pk, "dataset": run.split.dataset_id, "split": run.split_id}
    ids["deployment"] = post(team.owner, f"runs/{run.pk}/deployments/")["id"]
    leave_space(100)
    monkeypatch.setattr(store, "keep", None)
    content = b"\x08\x08\x12\x07pytorch" * 50 if "onnx" in route else as_csv(customers())
    body = {"file": SimpleUploadedFile("more.csv", content)}
    reply = team.owner.api.post(f"/api/v1/{route.format(**ids)}", body, format="multipart")
    assert reply.status_code == 400
    said = reply.json()["detail"]
    assert "does not fit" in said and "datasets " in said and "runs " in said
    assert f"/projects/{team.project.pk}/storage/" in said


def test_a_repeat_of_an_accepted_upload_needs_no_space(team, jobs_run, leave_space):
    def send():
        body = {"file": SimpleUploadedFile("a.csv", as_csv(customers()))}
        route, key = f"projects/{team.project.pk}/datasets/", {"Idempotency-Key": "k"}
        return post(team.owner, route, body, format="multipart", headers=key)

    first = send()
    leave_space(0)
    assert send()["id"] == first["id"]


def test_a_full_team_can_change_its_goal_and_trains_again_once_it_frees_space(
    team, run, leave_space
):
    leave_space(-1)
    reply = team.owner.api.post(f"/api/v1/splits/{run.split_id}/runs/", {"model": "tree"})
    assert "no space left" in reply.json()["detail"]
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left", "reference": 0.1})
    assert free(team, "runs", run.pk).status_code == 204
    assert train(team, run.split).done


def test_queued_runs_stop_at_the_limit_without_training(team, split, leave_space, monkeypatch):
    leave_space(10)
    with monkeypatch.context() as patch:
        patch.setattr("projects.jobs.actions.nudge", lambda: None)
        runs = [start_baseline(split, by=team.owner.user) for _ in range(2)]
    nudge()
    first, second = (Job.objects.get(pk=run.job_id) for run in runs)
    assert (first.status, second.status) == ("done", "failed")
    assert "no space left" in second.error
    assert team.owner.api.post(f"/api/v1/jobs/{second.pk}/retry/").status_code == 400


def test_a_job_keeps_its_results_when_the_queue_has_filled_behind_it(
    team, run, settings, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("projects.jobs.actions.nudge", lambda: None)
        made = team.owner.api.post(f"/api/v1/datasets/{run.split.dataset_id}/splits/", {"seed": 5})
        start_baseline(run.split, by=team.owner.user)
    settings.JOB_QUEUE_LIMIT = 1
    nudge()
    assert Job.objects.get(pk=made.json()["job"]).status == "done"


def test_every_kind_can_be_freed(team, run):
    project, split = team.project, run.split

    def kept():
        return store.keep(lambda file: file.write(b"12345"), ".bin")

    post(team.owner, f"runs/{run.pk}/tallies/", {"size": 3, "categories": ["New"]})
    split.onnx_models.create(project=project, number=1, name="Net", file=kept())
    project.parcels.create(name="results.csv", stored_details={}, file=kept())
    project.pools.create(number=1, name="walls.zip", file=kept())
    project.embeddings.create(backbone="words", file=kept())
    run.inspections.create(project=project, number=1, file=kept())
    things = {it["kind"]: it["id"] for it in storage(team)["largest"]}
    assert set(things) == {kind.slug for kind in quota.KINDS} - {"batches"}

    assert "has a tally" in free(team, "runs", run.pk).json()["detail"]
    assert "runs were made on it" in free(team, "datasets", split.dataset_id).json()["detail"]
    for kind in reversed(quota.KINDS[:-1]):
        before = storage(team)["used"]
        assert free(team, kind.slug, things[kind.slug]).status_code == 204
        assert storage(team)["used"] < before
    assert storage(team)["used"] == 0


def test_a_deployed_run_stays_and_its_scored_files_can_go(team, run):
    deployment = post(team.owner, f"runs/{run.pk}/deployments/")["id"]
    before = storage(team)["used"]
    body = {"file": SimpleUploadedFile("new.csv", as_csv(customers(20)))}
    batch = post(team.owner, f"deployments/{deployment}/batches/", body, format="multipart")
    assert storage(team)["used"] > before
    assert "deployment" in free(team, "runs", run.pk).json()["detail"]
    assert free(team, "batches", batch["id"]).status_code == 204
    assert storage(team)["used"] == before


def test_a_pool_stays_while_a_run_needs_it(team, run):
    pool = team.project.pools.create(number=1, name="walls.zip")
    team.project.runs.update(stored_recipe={"synthesis": {"pool": pool.pk}})
    assert "run 1 was trained with it" in free(team, "pools", pool.pk).json()["detail"]


def test_a_deleted_run_leaves_the_ranks_but_still_counts_as_a_use_of_dev(team, split):
    runs = [train(team, split, params={"max_depth": depth}) for depth in (1, 3)]
    best, other = sorted(split.runs.all(), key=lambda it: it.place)
    assert free(team, "runs", best.pk).status_code == 204
    assert split.runs.get().place == 1
    post(team.owner, f"runs/{other.pk}/test-looks/")
    assert team.owner.api.get(f"/api/v1/runs/{other.pk}/").json()["test"]["dev_uses"] == len(runs)
    assert "test set" in free(team, "runs", other.pk).json()["detail"]


def test_deleting_every_run_does_not_let_the_seal_go_by_itself(team, run):
    assert free(team, "runs", run.pk).status_code == 204
    again = post(team.owner, f"datasets/{run.split.dataset_id}/splits/", {"time": "tenure"})
    assert not team.project.splits.get(pk=again["id"]).releases_seal


def test_another_teams_things_cannot_be_freed_through_ones_own_project(team, dataset):
    own = post(team.outsider, "projects/", {"name": "Mine"})["id"]
    reply = team.outsider.api.delete(f"/api/v1/projects/{own}/storage/datasets/{dataset.pk}/")
    assert reply.status_code == 404


def test_the_page_shows_the_total_and_deletes(team, jobs_run):
    dataset = upload(team, as_csv(customers()), name="<b>.csv")
    make_split(team, dataset)
    at = f"/projects/{team.project.pk}/storage/"
    page = team.owner.pages.get(at).content.decode()
    assert f"stores {quota.in_words(storage(team)['used'])} of the 5 GB" in page
    assert "&lt;b&gt;.csv" in page
    after = team.owner.pages.post(f"{at}datasets/{dataset.pk}/delete/", follow=True)
    assert b"Nothing is stored yet" in after.content
