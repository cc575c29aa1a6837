import pytest

from projects.runs.models import Run
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def report_of(team, run):
    return team.reviewer.api.get(f"/api/v1/runs/{run.pk}/").json()["report"]


@pytest.mark.parametrize("target", ["left", "plan", "bill"])
def test_the_site_and_python_give_the_same_report(team, jobs_run, tmp_path, target):
    from diagnostics import diagnose

    path = tmp_path / "customers.csv"
    path.write_bytes(as_csv(customers()))
    run = train(team, make_split(team, upload(team, path.read_bytes()), target), curve=True)
    assert report_of(team, run) == diagnose(path, target=target, model="tree", curve=True).as_dict()


def test_the_same_seed_gives_the_same_report_and_another_seed_another(team, split):
    runs = [
        train(team, split, "forest", params={"n_estimators": 5}, seed=seed) for seed in (1, 1, 2)
    ]
    first, again, other = (report_of(team, run) for run in runs)
    assert first == again != other


def test_dev_error_is_that_of_the_listed_predictions(team, run):
    route, rows = f"/api/v1/runs/{run.pk}/predictions/?part=dev&limit=30", []
    while route:
        page = team.reviewer.api.get(route).json()
        route, rows = page["next"], rows + page["results"]
    wrong = sum(row["actual"] != row["predicted"] for row in rows)
    assert len({row["id"] for row in rows}) == run.split.sizes["dev"]
    assert report_of(team, run)["errors"]["dev"]["value"] == pytest.approx(wrong / len(rows))


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "model"),
        ({"model": "oracle"}, "model"),
        ({"model": "tree", "params": {"depth": 3}}, "params"),
        ({"model": "tree", "params": {"max_depth": -1}}, "params"),
        ({"model": "tree", "params": [1]}, "params"),
        ({"model": "tree", "drop": ["tenur"]}, "drop"),
    ],
)
def test_a_bad_run_is_refused_by_field_and_leaves_nothing(team, split, body, field):
    reply = team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", body)
    assert (reply.status_code, list(reply.json())) == (400, [field])
    assert not Run.objects.exists()


def test_a_run_that_cannot_train_says_why(team, split):
    body = {"model": "tree", "drop": ["tenure", "calls", "plan", "bill"]}
    run = team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", body).json()
    assert run["status"] == "failed"
    assert "column" in run["error"]
    assert "column" in team.owner.pages.get(f"/runs/{run['id']}/").text


def test_the_form_trains_with_its_parameters_and_keeps_a_refused_one(team, split):
    page = f"/splits/{split.pk}/runs/new/?model=tree"
    refused = team.member.pages.post(
        page, {"max_depth": "deep", "seed": 0, "hypothesis": "Less noise"}
    )
    assert "Less noise" in refused.text
    assert list(refused.context["form"].errors) == ["max_depth"]
    team.member.pages.post(page, {"max_depth": "2", "seed": 0})
    assert Run.objects.get().recipe.params == {"max_depth": 2}


def test_a_new_metric_rescores_a_run_and_keeps_its_earlier_evaluation(team, run):
    post(
        team.owner,
        f"projects/{team.project.pk}/goals/",
        {"target": "left", "metric": "f1", "reason": "Rare"},
    )
    assert report_of(team, run)["metric"] == "f1"
    assert sorted(it.metric for it in run.evaluations.all()) == ["accuracy", "f1"]


def test_a_split_for_an_earlier_target_takes_no_more_runs(team, split):
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "bill", "reason": "Money"})
    reply = team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", {"model": "tree"})
    assert "no longer the goal" in reply.json()["split"][0]
