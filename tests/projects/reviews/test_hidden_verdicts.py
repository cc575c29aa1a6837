from html import unescape
from io import BytesIO
from zipfile import ZipFile

import pytest

from diagnostics.charts.theme import ALERT
from tests.reviewing import DIAGNOSIS, hand_in, overfit, work_url
from tests.scenes import post


@pytest.fixture
def run(classroom, jobs_run):
    """With a trial of its first advice, from before the course turned the option on."""
    run = overfit(classroom.ada, classroom.red, curve=True)
    assert run.evaluation.verdict == "variance"
    post(classroom.ada, f"runs/{run.pk}/trials/", {"advice": 0})
    run.trials.update(hypothesis="")
    classroom.course.hide_verdicts = True
    classroom.course.save()
    return run


def giveaways(run):
    report, trial = run.evaluation.report, run.trials.get()
    return {
        report.summary.headline,
        report.summary.about_theirs,
        report.summary.sentence,
        report.curve.reading,
        report.stages[1].detail,
        trial.evaluation.outcome_sentence,
        *(advice.text for advice in report.advice),
        "verdict-variance",
        '"verdict":"variance"',
        ",variance,",
        f"✓ {trial.evaluation.verdict}",
        trial.evaluation.report.summary.sentence,
        "✗ Failed",
        ALERT,
    }


def found_by(person, classroom, plan, run):
    """Every giveaway in every page, chart, export and route that speaks of the run."""
    red, trial, made = classroom.red.pk, run.trials.get().pk, classroom.red.submissions.first()
    pages = [
        "/",
        classroom.url(),
        *(f"/projects/{red}/{it}" for it in ("", "runs/", "runs.csv", "runs/compare/", "goal/")),
        *(f"/runs/{run.pk}/{it}" for it in ("", "scores/", "analyses/", "charts/ladder.svg")),
        *(f"/projects/{red}/{it}" for it in ("timeline/", "report.html")),
        f"/runs/{trial}/",
        f"/projects/{red}/milestones/",
        work_url(classroom.red, plan.diagnosis),
        made.get_absolute_url(),
        f"/submissions/{made.pk}/charts/ladder.svg",
    ]
    routes = [f"runs/{run.pk}/", f"runs/{trial}/", f"splits/{run.split_id}/runs/"]
    replies = [person.pages.get(path) for path in pages]
    replies += [person.api.get(f"/api/v1/{route}") for route in routes]
    assert {reply.status_code for reply in replies} == {200}
    export = ZipFile(BytesIO(person.pages.get(f"/projects/{red}/export.zip").getvalue()))
    files = [reply.content for reply in replies] + [export.read(it) for it in export.namelist()]
    everything = unescape(b"".join(files).decode(errors="ignore"))
    return {words for words in giveaways(run) if words in everything}


def test_a_team_sees_no_verdict_until_it_commits_and_staff_always_do(classroom, plan, run):
    hand_in(classroom.ada, classroom.red, plan.baseline, run=run.pk, **DIAGNOSIS)
    assert found_by(classroom.ada, classroom, plan, run) == set()
    assert found_by(classroom.assistant, classroom, plan, run) == giveaways(run)

    own = hand_in(classroom.ben, classroom.red, plan.diagnosis, run=run.pk, **DIAGNOSIS)
    assert own.blind
    assert found_by(classroom.ada, classroom, plan, run) == giveaways(run)


def test_filters_and_advice_buttons_tell_nothing_and_the_evidence_stays(classroom, run):
    def matches(person):
        table = person.pages.get(f"/projects/{classroom.red.pk}/runs/?verdict=variance")
        return f'id="run-{run.number}"' in table.content.decode()

    ada = classroom.ada
    assert (matches(classroom.instructor), matches(ada)) == (True, False)
    opened = ada.pages.get(f"/splits/{run.split_id}/runs/new/?like={run.number}&advice=0")
    tried = ada.api.post(f"/api/v1/runs/{run.pk}/trials/", {"advice": 0})
    assert (opened.status_code, tried.status_code) == (400, 400)
    report = ada.api.get(f"/api/v1/runs/{run.pk}/").json()["report"]
    assert (report["verdict"], report["advice"]) == ("withheld", [])
    assert report["errors"] == run.evaluation.stored["errors"]
    assert report["curve"]["points"] == run.evaluation.stored["curve"]["points"]


def test_a_peer_learns_no_verdict_before_making_its_own_diagnosis(classroom, plan, run):
    theirs = hand_in(classroom.ada, classroom.red, plan.diagnosis, run=run.pk, **DIAGNOSIS)
    review = theirs.peer_reviews.create(project=classroom.blue)
    classroom.course.milestones.update(peer_review=True)
    paths = review.get_absolute_url(), f"/submissions/{theirs.pk}/charts/ladder.svg"
    shown = unescape("".join(classroom.cy.pages.get(path).content.decode() for path in paths))
    assert "The team says" in shown
    assert {it for it in giveaways(run) if it in shown} == {"verdict-variance"}, "the team's own"
