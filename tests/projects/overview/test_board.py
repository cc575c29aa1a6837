from datetime import timedelta
from types import SimpleNamespace

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from projects.overview.board import board_of
from tests import tallying
from tests.examples import customers
from tests.reviewing import DIAGNOSIS, hand_in, overfit, plan, review, work_url
from tests.scenes import train
from tests.tallying import page


def board(classroom, by=None):
    course = classroom.course
    rows = board_of(course, list(course.milestones.all()), (by or classroom.instructor).user)
    return {row.name: row for row in rows}


def test_in_the_first_week_nobody_needs_a_look_and_waiting_work_leads(classroom):
    hand_in(classroom.cy, classroom.blue, plan(classroom).data)
    assert [(name, row.reasons) for name, row in board(classroom).items()] == [
        ("Blue", []),
        ("Red", []),
    ]


def test_a_team_that_has_done_nothing_comes_first_with_its_reasons(classroom, jobs_run):
    milestones = plan(classroom, started_days_ago=30)
    classroom.course.projects.update(created=timezone.now() - timedelta(days=30))
    overfit(classroom.ada, classroom.red)
    hand_in(classroom.ada, classroom.red, milestones.data)
    review(classroom.assistant, classroom.red, milestones.data, "approved")
    assert [(name, row.reasons) for name, row in board(classroom).items()] == [
        (
            "Blue",
            ["no baseline yet", "late with Problem and goal and 1 more", "stalled for 30 days"],
        ),
        ("Red", ["late with Problem and goal"]),
    ]


def test_tallying_counts_as_activity(classroom, jobs_run):
    tally = tallying.start(classroom.ada, overfit(classroom.ada, classroom.red))
    long_ago = timezone.now() - timedelta(days=30)
    classroom.red.jobs.update(started=long_ago, ended=long_ago)
    tallying.mark(classroom.ada, tally, 1)
    assert board(classroom)["Red"].idle == 0


def test_a_wrong_diagnosis_is_a_reason_until_it_is_put_right(classroom, jobs_run):
    ada, red, stage = classroom.ada, classroom.red, plan(classroom).diagnosis
    run = overfit(ada, red)
    hand_in(ada, red, stage, run=run.pk, diagnosis="bias", aim="bias")
    reasons = ["says bias, against a clear verdict", "working on the wrong gap"]
    assert board(classroom)["Red"].reasons == reasons
    hand_in(ada, red, stage, run=run.pk, diagnosis="variance", aim="mismatch")
    assert board(classroom)["Red"].reasons == reasons[1:]
    hand_in(ada, red, stage, run=run.pk, **DIAGNOSIS)
    assert board(classroom)["Red"].reasons == []


def test_the_line_follows_new_runs_and_forgets_scores_that_came_from_a_leak(classroom, jobs_run):
    frame, team = customers(1_000), SimpleNamespace(owner=classroom.ada)
    leaky = frame.assign(refund=frame["left"].map({"yes": "paid", "no": "none"}))
    split = overfit(classroom.ada, classroom.red, leaky).split
    assert board(classroom)["Red"].reasons == ["a leak"]
    first = train(team, split, drop=["refund"]).evaluation
    best = train(team, split, drop=["refund"], params={"max_depth": 3}).evaluation
    row = board(classroom)["Red"]
    assert row.reasons == []
    assert row.standing.error == f"{best.dev_error:.1%}"
    assert row.standing.gain == f"{100 * (first.dev_error - best.dev_error):.1f} points"
    assert row.standing.trend == "0,15 60,1"


def test_a_finished_job_leaves_the_board_no_runs_to_read(classroom, jobs_run):
    board(classroom)
    run = overfit(classroom.ada, classroom.red)
    with CaptureQueriesContext(connection) as made:
        assert board(classroom)["Red"].standing.error == f"{run.evaluation.dev_error:.1%}"
    assert not any("runs_run" in query["sql"] for query in made)


def test_an_assistant_sees_their_own_teams_and_a_student_no_board(classroom):
    classroom.course.staff.get(role="assistant").teams.set([classroom.blue])
    assert list(board(classroom, classroom.assistant)) == ["Blue"]
    assert "Blue" not in page(classroom.ada, classroom.url())


def test_names_stay_text(classroom):
    classroom.course.projects.filter(name="Red").update(name="<R&D>")
    plan(classroom, started_days_ago=30)
    classroom.course.milestones.update(title='<"One">')
    shown = page(classroom.instructor, classroom.url())
    assert "&lt;R&amp;D&gt;" in shown
    assert "<R&D>" not in shown
    assert '<"One">' not in shown


def test_the_board_the_review_page_and_the_run_table_keep_their_query_counts(classroom, jobs_run):
    stage, red = plan(classroom).diagnosis, classroom.red
    classroom.course.hide_verdicts = True
    classroom.course.save()
    run = overfit(classroom.ada, red)
    paths = classroom.url(), work_url(red, stage), f"/projects/{red.pk}/runs/"

    def queries(path):
        classroom.instructor.pages.get(path)
        with CaptureQueriesContext(connection) as made:
            assert classroom.instructor.pages.get(path).status_code == 200
        return len(made)

    def work(words):
        train(SimpleNamespace(owner=classroom.ada), run.split)
        made = hand_in(classroom.ada, red, stage, run=run.pk, reasoning=words, **DIAGNOSIS)
        for person in (classroom.assistant, classroom.ben):
            made.comments.create(part="run", text=words, by=person.user)
        review(classroom.assistant, red, stage, "changes", (len(words), 1, 1), message=words)

    work("a")
    work("bb")
    few = [queries(path) for path in paths]
    work("ccc")
    more = "".join(f"s{n}@example.org,Team {n // 2}\n" for n in range(20))
    classroom.import_roster(f"Email,Team\n{more}di@example.org,Red\n")
    hand_in(classroom.cy, classroom.blue, stage.course.milestones.all()[1])
    assert [queries(path) for path in paths] == few == [11, 19, 13]
