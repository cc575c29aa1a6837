import pytest
from sklearn.metrics import fbeta_score

from diagnostics.goal import Cost, Limit, Metric, Pinned, Reference
from projects.runs.rows import predicted_rows
from tests.scenes import post


def goal_of(team):
    return team.project.goals.first().value


def send(team, **fields):
    page = f"/projects/{team.project.pk}/goal/edit/?target=left"
    return team.member.pages.post(page, {"metric": "accuracy", "reason": "Because", **fields})


def set_goal(team, **fields):
    return post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left", **fields})


def test_the_form_and_the_api_state_the_same_contract(team, split):
    rows = {
        "cost0": {"actual": "yes", "predicted": "no", "figure": 5},
        "level0": {"who": "agents", "figure": 0.3, "citation": "Our study", "proxy": "on"},
        "level1": {"who": "a panel", "figure": 0.2, "source": "target"},
        "pinned0": {"name": "Old rules", "figure": 0.9},
        "limit0": {"what": "recall", "positive": "no", "figure": 80},
        "limit1": {"what": "latency", "figure": 100},
    }
    typed = {f"{row}-{name}": value for row in rows for name, value in rows[row].items()}
    send(team, metric="cost", weight="bill", group="plan", over="worst", **typed)
    goal = goal_of(team)
    costs = (Cost("yes", "no", 5),)
    assert goal.metric == Metric("cost", costs=costs, weight="bill", group="plan", over="worst")
    assert goal.references == (
        Reference(0.3, "agents", citation="Our study", proxy=True),
        Reference(0.2, "a panel", "target"),
    )
    assert goal.pinned == (Pinned("Old rules", 0.9),)
    recall = Metric("recall", "no", "binary")
    assert goal.limits == (Limit("metric", 0.8, recall), Limit("latency", 100))
    assert "Our study" in team.reviewer.pages.get(f"/projects/{team.project.pk}/goal/").text

    stored = dict(team.project.goals.first().stored)
    metric = dict(stored.pop("metric"))
    del stored["format"]
    name = metric.pop("name")
    again = set_goal(team, **stored | metric | {"target": "left", "metric": name})
    assert again["number"] == 2


def test_saving_the_form_untouched_loses_nothing(team, split):
    set_goal(
        team,
        metric="f1",
        references=[{"error": 1 / 30, "who": "us", "interval": [0.01, 0.07], "n": 90}],
        limits=[{"kind": "metric", "bound": 0.7, "metric": {"name": "fbeta", "beta": 2}}],
    )
    before = goal_of(team)
    form = team.member.pages.get(f"/projects/{team.project.pk}/goal/edit/?target=left").context[
        "form"
    ]
    shown = {it.html_name: it.value() for part in (form, *form.rows) for it in part if it.value()}
    assert send(team, **shown).status_code == 302
    assert goal_of(team) == before


def test_a_page_needs_a_reason_for_a_change(team, split):
    assert list(send(team, metric="f1", reason=" ").context["form"].errors) == ["reason"]


@pytest.mark.parametrize("answer", [{"reference": 12}, {"reference": 5, "same_levels": "on"}])
def test_a_level_does_not_slip_into_another_metric(team, split, answer):
    set_goal(team, reference=0.05)
    refused = send(team, metric="f1", reference=5)
    assert "was entered for Accuracy" in refused.text
    assert goal_of(team).metric.name == "accuracy"
    send(team, metric="f1", **answer)
    assert goal_of(team).references == (Reference(answer["reference"] / 100),)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"level0-who": "doctors"}, "Type a figure"),
        ({"limit0-figure": 3}, "This is needed too"),
        ({"reference": 120}, "typed in percent"),
        ({"metric": "fbeta", "beta": 0}, "above zero"),
        ({"weight": "calls"}, "in every row"),
    ],
)
def test_a_half_filled_or_impossible_goal_is_refused(team, split, typed, cause):
    assert cause in send(team, **typed).text
    assert team.project.goals.count() == 1


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"limits": [{"kind": "speed", "bound": 1}]}, "limits"),
        ({"limits": [{"kind": "size", "bound": 1}] * 21}, "limits"),
        ({"limits": [{"kind": "metric", "bound": 1, "metric": {"name": "luck"}}]}, "limits"),
        ({"metric": "f1", "positive": "maybe"}, "metric"),
        ({"pinned": [{"name": "Old", "error": 12}]}, "pinned"),
    ],
)
def test_the_api_refuses_by_field(team, split, body, field):
    reply = team.owner.api.post(
        f"/api/v1/projects/{team.project.pk}/goals/", {"target": "left", **body}
    )
    assert (reply.status_code, list(reply.json())) == (400, [field])


def test_a_rescored_run_has_scikit_learns_score(team, run):
    made = set_goal(team, metric="fbeta", beta=2, positive="no")
    rows = predicted_rows(run, "dev")[:]
    expected = fbeta_score(
        [it.actual for it in rows], [it.predicted for it in rows], beta=2, pos_label="no"
    )
    listed = team.reviewer.api.get(f"/api/v1/runs/{run.pk}/").json()
    assert (listed["goal"], listed["rank"]) == (made["id"], 1)
    assert listed["dev_error"] == pytest.approx(1 - expected)


def test_a_run_for_another_column_says_that_it_cannot_be_rescored(team, run):
    set_goal(team, target="bill")
    run.refresh_from_db()
    assert run.rank is None
    for page in (run.get_absolute_url(), f"/projects/{team.project.pk}/runs/"):
        assert "It predicts “left”" in team.reviewer.pages.get(page).text


def test_no_rank_is_shown_while_rescoring_waits(team, run, monkeypatch):
    monkeypatch.setattr("projects.jobs.actions.nudge", lambda: None)
    reply = team.owner.api.post(
        f"/api/v1/projects/{team.project.pk}/goals/", {"target": "left", "metric": "f1"}
    )
    assert reply.json()["status"] == "queued"
    page = team.reviewer.pages.get(f"/projects/{team.project.pk}/runs/")
    assert "being scored and ranked again" in page.text
    assert [it.rank for it in page.context["runs"]] == [None]
