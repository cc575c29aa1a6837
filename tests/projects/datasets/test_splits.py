import re
from html import unescape

import numpy as np

from projects.datasets.seal import seal_on
from projects.runs.models import Run
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def remedy(team, split, label):
    page = team.owner.pages.get(split.get_absolute_url()).text
    value = re.search(rf'name="remedy" value="([^"]+)">{label}', page)[1]
    return team.owner.pages.post(
        f"/splits/{split.pk}/remedy/", {"remedy": unescape(value)}, follow=True
    )


def visits():
    """Forty patients, each with a level of their own that their inputs only hint at."""
    rng, frame = np.random.default_rng(0), customers(1200)
    patients = rng.integers(40, size=len(frame))
    return frame.assign(
        patient=[f"p{it}" for it in patients],
        level=(rng.normal(size=40)[patients] + rng.normal(0, 0.3, len(frame))).round(3),
    )


def test_the_form_splits_by_group_and_without_a_test_part(team, jobs_run):
    dataset = upload(team, as_csv(visits()))
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "level"})
    fields = {"way": "random", "group": "patient", "test": 0, "seed": 0}
    split = team.owner.pages.post(
        f"/datasets/{dataset.pk}/splits/new/", fields, follow=True
    ).context["split"]
    patients, made = dataset.load().frame["patient"], split.load()
    assert list(split.sizes) == ["train", "dev"]
    assert not set(patients[made.ids_in("train")]) & set(patients[made.ids_in("dev")])


def test_a_way_that_lacks_its_column_is_refused_on_the_form(team, dataset, split):
    fields = {"way": "time", "seed": 0, "reason": "Forecasting"}
    page = team.owner.pages.post(f"/datasets/{dataset.pk}/splits/new/", fields)
    assert list(page.context["form"].errors) == ["time"]
    assert "Forecasting" in page.text


def test_a_bad_plan_is_refused_at_once_by_field(team, dataset, split):
    reply = team.owner.api.post(f"/api/v1/datasets/{dataset.pk}/splits/", {"group": "pln"})
    assert "Did you mean “plan”" in reply.json()["group"][0]
    reply = team.owner.api.post(f"/api/v1/datasets/{dataset.pk}/splits/", {"grup": "plan"})
    assert "no such field" in reply.json()["grup"][0]


def test_once_a_model_has_trained_the_seal_holds_until_it_is_released_on_record(team, jobs_run):
    dataset = upload(team, as_csv(visits()))
    train(team, make_split(team, dataset, "level"), "linear")
    held = team.owner.api.post(
        f"/api/v1/datasets/{dataset.pk}/splits/", {"group": "patient"}
    ).json()
    assert "Release the sealed rows" in held["error"]
    split = make_split(team, dataset, "level", {"group": "patient", "release_seal": True})
    assert list(seal_on(dataset).ids) == list(split.load().ids_in("test"))
    assert (
        "released the earlier test rows" in team.reviewer.pages.get(split.get_absolute_url()).text
    )


def test_a_repeated_entity_is_remedied_by_a_group_split(team, jobs_run):
    split = make_split(team, upload(team, as_csv(visits())), "level")
    regrouped = remedy(team, split, "Split by").context["split"]
    assert (regrouped.status, regrouped.plan.group) == ("done", "patient")


def test_a_leak_is_remedied_by_leaving_it_out_of_later_runs(team, jobs_run):
    frame = customers()
    frame["refund"] = (frame["left"] == "yes") * (frame["bill"] + 1)
    split = make_split(team, upload(team, as_csv(frame)))
    remedy(team, split, "Leave it out")
    team.owner.pages.post(f"/splits/{split.pk}/baseline/")
    train(team, split)
    assert [run.recipe.drop for run in Run.objects.all()] == [("refund",), ("refund",)]


def test_a_sentinel_is_remedied_by_a_version_that_reads_it_as_missing(team, jobs_run):
    frame = customers()
    frame.loc[::10, "tenure"] = -999
    split = make_split(team, upload(team, as_csv(frame)))
    version = remedy(team, split, "Read -999").context["dataset"]
    assert version.columns[0].missing == 40
    assert list(version.splits.get().load().parts) == list(split.load().parts)


def test_imbalance_is_remedied_by_a_new_goal(team, jobs_run):
    frame = customers(1000)
    frame["left"] = np.where((frame["left"] == "yes") & (frame.index % 10 == 0), "yes", "no")
    split = make_split(team, upload(team, as_csv(frame)), metric="accuracy")
    assert remedy(team, split, "Score with").context["project"].goal.value.metric.name == "f1"


def test_a_class_missing_from_a_part_is_flagged(team, jobs_run):
    frame = customers()
    frame.loc[0, "plan"] = "student"
    split = make_split(team, upload(team, as_csv(frame)), "plan")
    page = team.owner.pages.get(split.get_absolute_url())
    assert [(it.name, it.absent_from) for it in page.context["classes"] if it.absent_from] == [
        ("student", ("dev", "test"))
    ]
    assert page.text.count(">absent<") == 2
