import pytest

from projects.runs.models import Analysis
from tests.scenes import post, train


def analyse(team, run, **plan):
    return post(team.owner, f"runs/{run.pk}/analyses/", plan)["result"]


def test_each_point_of_a_sweep_is_the_run_with_that_value(team, split, run):
    result = analyse(team, run, kind="sweep", knob="max_depth", values=[3, 1])
    assert [point["value"] for point in result["points"]] == [1, 3, None]
    for point in result["points"]:
        same = train(team, split, params={"max_depth": point["value"]}).evaluation
        assert (point["train"]["value"], point["dev"]["value"]) == (
            same.train_error,
            same.dev_error,
        )
    assert (
        "knob=max_depth&amp;value=3"
        in team.owner.pages.get(Analysis.objects.get().get_absolute_url()).text
    )


@pytest.mark.parametrize("tuned", [False, True])
def test_an_ablation_step_is_the_run_without_those_columns(team, split, tuned):
    run = train(team, split, "linear", tune_threshold=tuned)
    typed = {"kind": "ablation", "groups": "calls + bill\r\n\r\ntenure\r\nplan"}
    page = team.member.pages.post(f"/runs/{run.pk}/analyses/", typed, follow=True)
    result = page.context["result"]
    assert result.whole.value == run.evaluation.dev_error
    assert result.alone[0].name == "tenure"
    same = train(team, split, "linear", tune_threshold=tuned, drop=["calls", "bill", "tenure"])
    assert result.cumulative[1].error.value == same.evaluation.dev_error
    chart = team.reviewer.pages.get(f"{page.context['analysis'].get_absolute_url()}cumulative.svg")
    assert "calls + bill" in chart.text


def test_shuffling_a_column_that_a_stump_ignores_costs_nothing(team, split):
    result = analyse(team, train(team, split, params={"max_depth": 1}), kind="importance")
    first, *others = result["alone"]
    assert (first["name"], first["loss"]["low"] > 0) == ("tenure", True)
    assert [it["loss"]["value"] for it in others] == pytest.approx([0, 0, 0])


def test_a_bad_analysis_is_refused_by_field(team, run):
    for plan, field in [
        ({"kind": "sweep", "knob": "depth"}, "knob"),
        ({"kind": "sweep", "knob": "max_depth", "values": [-1]}, "values"),
        ({"kind": "sweep", "knob": "max_depth", "values": [None]}, "values"),
        ({"kind": "ablation", "groups": [{"name": "a", "columns": ["left"]}]}, "groups"),
    ]:
        reply = team.owner.api.post(f"/api/v1/runs/{run.pk}/analyses/", plan)
        assert (reply.status_code, list(reply.json())) == (400, [field])
    assert (
        team.reviewer.pages.post(f"/runs/{run.pk}/analyses/", {"kind": "importance"}).status_code
        == 403
    )
    assert not Analysis.objects.exists()


def test_typed_scores_name_the_stage_to_work_on(team):
    stages = "Background: 85.1\nFace: 91%\nEyes: 95\nNose: 96\nMouth: 97\nDecide: 100"
    typed = {"name": "Faces", "source": "scores", "start": 85, "stages": stages}
    page = f"/projects/{team.project.pk}/pipelines/"
    assert "Work on “Face”" in team.member.pages.post(page, typed, follow=True).text
    (made,) = team.reviewer.api.get(f"/api/v1{page}").json()["results"]
    assert [it["gain"] for it in made["ceilings"]["stages"]] == [0.1, 5.9, 4, 1, 1, 3]
    assert "is not a name" in team.member.pages.post(page, typed | {"stages": "Face 91"}).text


def test_a_ceiling_analysis_takes_its_scores_from_runs(team, split):
    blind, seeing = (train(team, split, "linear", drop=drop) for drop in (["tenure"], []))
    body = {"name": "Churn", "run": blind.pk, "stages": [{"name": "Tenure", "run": seeing.pk}]}
    (stage,) = post(team.owner, f"projects/{team.project.pk}/pipelines/", body)["ceilings"][
        "stages"
    ]
    gain = blind.evaluation.dev_error - seeing.evaluation.dev_error
    assert stage["gain"] == pytest.approx(100 * gain, abs=0.11)


def test_an_outsider_finds_none_of_it(team, run):
    made = post(team.owner, f"runs/{run.pk}/analyses/", {"kind": "importance"})["id"]
    project, own = f"projects/{team.project.pk}", f"runs/{run.pk}"
    both = [f"analyses/{made}/", f"{own}/analyses/", f"{project}/runs.csv", f"{project}/pipelines/"]
    for client, root, paths in [
        (
            "pages",
            "/",
            [f"analyses/{made}/alone.svg", f"{own}/scores/", f"{project}/runs/compare/"],
        ),
        ("api", "/api/v1/", [f"{own}/curves/", f"{own}/against/{run.pk}/", f"{project}/runs/"]),
    ]:
        for path in both + paths:
            seen = [
                getattr(it, client).get(root + path).status_code
                for it in (team.reviewer, team.outsider)
            ]
            assert seen == [200, 404], path


def test_the_page_of_a_run_without_results_says_why(team, split):
    body = {"model": "tree", "drop": ["tenure", "calls", "plan", "bill"]}
    failed = team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", body).json()
    assert "Try again" in team.owner.pages.get(f"/runs/{failed['id']}/analyses/").text
