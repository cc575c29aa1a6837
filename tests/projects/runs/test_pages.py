"""What a run's pages say, where no other test reads them."""

import re

from tests.scenes import post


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
