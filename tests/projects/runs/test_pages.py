"""What a beginner reads on the way to a run, and the slips that they make."""

import re

from tests.scenes import post


def test_an_accuracy_typed_in_place_of_an_error_is_refused(team, split):
    route = f"/projects/{team.project.pk}/goal/edit/?target=left"
    page = team.owner.pages.post(route, {"metric": "accuracy", "reference": 95, "reason": "People"})
    assert "type 5." in page.context["form"].errors["reference"][0]
    assert team.project.goals.count() == 1


def test_a_fraction_typed_in_place_of_a_percentage_is_refused(team, dataset, split):
    fields = {"way": "random", "dev": 0.2, "seed": 0, "reason": "A fifth"}
    page = team.owner.pages.post(f"/datasets/{dataset.pk}/splits/new/", fields)
    assert "Did you mean 20?" in page.context["form"].errors["dev"][0]
    assert dataset.splits.count() == 1


def test_the_scores_open_with_the_metric_as_people_quote_it(team, run):
    rows = team.owner.api.get(f"/api/v1/runs/{run.pk}/predictions/?part=dev&limit=1000").json()
    right = [row["predicted"] == row["actual"] for row in rows["results"]]
    assert len(right) == run.split.sizes["dev"]
    page = team.owner.pages.get(f"/runs/{run.pk}/scores/").text
    (shown,) = re.findall(r"Accuracy: <strong>([\d.]+)%", page)
    assert abs(float(shown) - 100 * sum(right) / len(right)) <= 0.5


def test_the_timeline_tells_kinds_of_analysis_and_of_labelling_apart(team, run):
    post(team.owner, f"runs/{run.pk}/analyses/", {"kind": "importance"})
    post(team.owner, f"runs/{run.pk}/labellings/", {"kind": "humans"})
    page = team.owner.pages.get(f"/projects/{team.project.pk}/timeline/").text
    assert "measured which columns run 1 leans on" in page
    assert "started a human-level study on run 1" in page
