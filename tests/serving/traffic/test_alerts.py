"""Drift and live error outside the deployment's own tab."""

from datetime import timedelta

import pytest
from django.utils import timezone

from projects.runs.actions import reveal_test_score
from projects.teams.models import Notification
from serving.traffic import actions, alerts
from tests.serving.traffic.conftest import new_customers

DRIFTED = "Live traffic has drifted from dev in “plan”"


def gold(rows, seed=1):
    return [row | {"plan": "gold"} for row in new_customers(rows, seed)]


@pytest.fixture
def look_after(monkeypatch):
    """Lets that many minutes pass, looks for drift, and gives all the notices so far."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])

    def look(minutes):
        now[0] += timedelta(minutes=minutes)
        alerts.check_due()
        return list(Notification.objects.filter(text__contains="drifted"))

    return look


def pages_of(person, run):
    """The project's page, the run's, and the final report."""
    report = person.api.get(f"/api/v1/projects/{run.project_id}/report.html")
    return [person.pages.get(it.get_absolute_url()).text for it in (run.project, run)] + [
        report.getvalue().decode()
    ]


def test_an_unseen_category_is_answered_named_and_counted_for_drift(app):
    (answer,) = app.send(gold(30) + new_customers(70, 2))
    assert len(answer["predictions"]) == 100
    assert answer["warnings"] == [
        "In “plan”, not learnt in training and so treated as missing: “gold”."
    ]
    (found,) = [it for it in app.get("drift/")["recent"]["drifts"] if it["kind"] == "unseen"]
    assert (found["column"], found["dev"], found["live"]) == ("plan", 0, pytest.approx(0.3))
    assert found["examples"] == ["gold"]


def test_the_team_is_told_once_of_drift_that_lasts(app, team, look_after):
    app.send(gold(100))
    assert look_after(1) == []
    told = look_after(5)
    assert {it.user for it in told} == {team.owner.user, team.member.user}
    assert "“plan”" in told[0].text
    assert "Live traffic differs from dev" in team.member.pages.get(told[0].link).text
    app.send(gold(100, 2))
    assert look_after(3_000) == told


def test_drift_that_the_next_look_does_not_find_is_told_to_nobody(app, look_after):
    app.send(gold(30))
    assert look_after(1) == []
    app.send(new_customers(6_000, 2))
    assert look_after(5) == []
    assert alerts.last_checks().get().status == "steady"


def test_drift_shows_on_the_teams_other_pages_until_its_rows_are_gone(app, run, team):
    app.send(gold(100))
    alerts.check_due()
    assert all(DRIFTED in page for page in pages_of(team.member, run))
    assert not any("drifted" in page for page in pages_of(team.reviewer, run))
    assert DRIFTED in team.member.api.get(f"/api/v1/runs/{run.pk}/live/").json()["stage"]["detail"]
    assert team.reviewer.api.get(f"/api/v1/runs/{run.pk}/live/").json()["stage"] is None
    actions.set_keeping(app.deployment, keeps_requests=False, keep_days=30, by=team.owner.user)
    assert not any("drifted" in page for page in pages_of(team.member, run))


def test_live_error_settles_the_fourth_stage_and_reaches_the_final_report(app, run, team):
    rows = new_customers(40)
    (answer,) = app.send(rows)
    said = {row["tenure"]: it for row, it in zip(rows, answer["predictions"], strict=True)}
    app.label(40, lambda inputs: {"yes": "no", "no": "yes"}[said[inputs["tenure"]]])
    project, own, report = pages_of(team.reviewer, run)
    assert "on 40 random rows" in project
    assert "Failed" in own.split("<strong>4. ")[1].split("</li>")[0]
    for page in own, report:
        assert "Live error is 100%" in page and "on dev, a gap" in page
    stage = team.reviewer.api.get(f"/api/v1/runs/{run.pk}/live/").json()["stage"]
    assert (stage["number"], stage["status"]) == (4, "failed")
    assert stage["detail"] in own
    reveal_test_score(run, by=team.owner.user)
    assert "on test, a gap" in pages_of(team.reviewer, run)[2]
