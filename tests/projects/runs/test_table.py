import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from projects.runs.models import Run
from tests.scenes import post, train


def table(team, query=""):
    return team.reviewer.api.get(f"/api/v1/projects/{team.project.pk}/runs/?{query}").json()[
        "results"
    ]


@pytest.fixture
def runs(team, split):
    """A failure, a model with nothing to go on, and one good tree twice."""
    everything = ["tenure", "calls", "plan", "bill"]
    team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", {"model": "tree", "drop": everything})
    train(team, split, "linear", drop=["tenure", "plan"])
    for _ in range(2):
        train(team, split, params={"max_depth": 3})


def test_ties_share_a_rank_earliest_first_and_unscored_runs_come_last(team, runs):
    assert [(it["number"], it["rank"]) for it in table(team)] == [(3, 1), (4, 1), (2, 3), (1, None)]


def test_a_run_that_breaks_a_limit_loses_to_one_that_meets_it(team, split):
    small = train(team, split, "linear", drop=["tenure", "plan"])
    large = train(team, split, "forest")
    overview = team.project.get_absolute_url()
    assert team.owner.pages.get(overview).context["loop"].best == large
    goal = {"target": "left", "limits": [{"kind": "size", "bound": 0.02}]}
    post(team.owner, f"projects/{team.project.pk}/goals/", goal)
    assert [(it["id"], it["rank"], len(it["unmet_limits"])) for it in table(team)] == [
        (small.pk, 1, 0),
        (large.pk, None, 1),
    ]
    assert team.owner.pages.get(overview).context["loop"].best == small
    assert "Breaks “Size at most 0.02 MB”" in team.owner.pages.get(f"{overview}runs/").text


def test_runs_are_starred_annotated_filtered_and_exported(team, runs):
    page, run = f"/projects/{team.project.pk}/runs", Run.objects.get(number=2)
    team.member.pages.post(f"{page}/star/", {"star": 2})
    team.member.api.patch(f"/api/v1/runs/{run.pk}/", {"note": "=1+1 was <b>Blind</b>"})
    for query in ("starred=on", "model=linear", "words=blind"):
        assert [it["number"] for it in table(team, query)] == [2]
        assert list(team.reviewer.pages.get(f"{page}/?{query}").context["runs"]) == [run]
    sheet = team.reviewer.pages.get(f"{page}.csv?starred=on").content
    assert sheet == team.reviewer.api.get(f"/api/v1{page}.csv?starred=on").content
    (row,) = csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))
    assert (row["rank"], row["note"]) == ("3", "'=1+1 was <b>Blind</b>")
    assert float(row["dev error"]) == run.evaluation.dev_error
    assert team.reviewer.api.patch(f"/api/v1/runs/{run.pk}/", {"starred": False}).status_code == 403


@pytest.mark.parametrize("ending", ["/", ".csv"])
def test_more_runs_take_no_more_queries(team, split, run, ending):
    def queries():
        with CaptureQueriesContext(connection) as made:
            team.owner.pages.get(f"/projects/{team.project.pk}/runs{ending}")
            team.owner.api.get(f"/api/v1/projects/{team.project.pk}/runs{ending}")
        return len(made)

    few = queries()
    for depth in (1, 2):
        train(team, split, params={"max_depth": depth})
    assert queries() == few
