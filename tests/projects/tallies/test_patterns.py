import json

import numpy as np
import pytest

from diagnostics import diagnose
from tests.examples import customers
from tests.scenes import post

FAMILY = [{"column": "plan", "test": "is", "value": "family"}]


def frame():
    """For family plans, the label is a coin toss."""
    rows = customers(2500)
    toss = np.random.default_rng(1).choice(["yes", "no"], len(rows))
    return rows.assign(left=np.where(rows.plan == "family", toss, rows.left))


@pytest.fixture
def run(trained):
    return trained(frame(), "left", "linear")


def listed(team, run, route="examples", **query):
    reply = team.reviewer.api.get(f"/api/v1/runs/{run.pk}/{route}/", query)
    assert reply.status_code == 200, reply.content
    return reply.json()["results"]


def test_a_weak_slice_is_the_same_as_in_python_and_becomes_a_category(team, run):
    (found,) = run.evaluation.report.slices
    assert (found,) == diagnose(frame(), target="left", model="linear").slices
    assert "plan is family" in team.member.pages.get(f"/runs/{run.pk}/patterns/").text
    for _ in range(2):
        team.reviewer.pages.post(f"/runs/{run.pk}/patterns/category/?column1=plan&value1=family")
    made = post(team.member, f"runs/{run.pk}/categories/", {"conditions": FAMILY}, format="json")
    (line,) = team.member.api.get(f"/api/v1/tallies/{made['tally']}/").json()["categories"]
    dev = listed(team, run, "predictions", part="dev")
    rest = [
        it for it in dev if it["actual"] != it["predicted"] and it["inputs"]["plan"] != "family"
    ]
    assert line["name"] == "plan is family"
    assert line["ceiling"] == pytest.approx(len(rest) / len(dev)) == found.ceiling


def test_rows_are_browsed_by_cell_filter_and_confidence(team, run):
    dev = listed(team, run, "predictions", part="dev")
    cell = listed(team, run, actual="yes", predicted="no", conditions=json.dumps(FAMILY))
    assert {it["id"] for it in cell} == {
        it["id"]
        for it in dev
        if (it["actual"], it["predicted"], it["inputs"]["plan"]) == ("yes", "no", "family")
    }
    right = listed(team, run, show="correct", order="least")
    sureness = [max(it["probabilities"]) for it in right]
    assert sureness == sorted(sureness)
    assert len(right) == sum(it["actual"] == it["predicted"] for it in dev)


def test_bad_filters_are_explained_and_test_rows_and_outsiders_stay_out(team, run):
    page, get = f"/runs/{run.pk}/patterns/", team.member.pages.get
    assert "“old” is not a number" in get(f"{page}?column1=tenure&value1=old").text
    assert "0 dev rows match" in get(f"{page}?column1=plan&value1=gold").text
    split = run.split.load()
    assert get(f"/runs/{run.pk}/rows/{split.ids_in('dev')[0]}/").status_code == 200
    assert get(f"/runs/{run.pk}/rows/{split.ids_in('test')[0]}/").status_code == 404
    assert team.outsider.pages.get(page).status_code == 404
    assert team.outsider.api.get(f"/api/v1/runs/{run.pk}/examples/").status_code == 404


def test_a_slices_ceiling_names_the_metric_that_it_is_in(team, run):
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left", "metric": "f1"})
    shown = team.member.pages.get(f"/runs/{run.pk}/patterns/").text
    assert "A ceiling is the dev error (1 − F1) left" in shown
