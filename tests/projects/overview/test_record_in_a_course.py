"""What a course's reviews add to notifications, the timeline and the exports."""

import io
import json
import zipfile
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from projects.reviews.grading import draft_grade, release_grade
from projects.reviews.models import Marks, State
from projects.reviews.planning import extend
from projects.reviews.reviewing import add_comment, decide
from projects.reviews.submitting import Work, submit
from projects.semester.staffing import give_teams
from projects.teams.models import Notification
from tests.examples import as_csv, customers
from tests.scenes import make_split, train, upload


@pytest.fixture
def milestone(classroom):
    Notification.objects.all().delete()
    made = classroom.course.milestones.create(title="Plan", due=timezone.now() + timedelta(days=1))
    made.criteria.create(title="Clear", points=10)
    return made


def hand_in(classroom, milestone):
    return submit(classroom.red, milestone, Work("Because.", "More."), by=classroom.ada.user)


def told():
    """By the name of the person told, without the name of the one who acted."""
    heard = {}
    for it in Notification.objects.order_by("id"):
        heard.setdefault(it.user.email.partition("@")[0], []).append(it.text.partition(" ")[2])
    Notification.objects.all().delete()
    return heard


def test_a_submission_is_told_to_the_staff_who_review_that_team(classroom, milestone):
    post = classroom.course.staff.get(user=classroom.assistant.user)
    give_teams(post, [classroom.blue], by=classroom.instructor.user)
    hand_in(classroom, milestone)
    assert told() == {"instructor": ["submitted Plan, version 1"]}


def test_each_step_of_a_review_is_told_to_the_team_and_a_draft_grade_is_not(classroom, milestone):
    submission, teacher, red = (
        hand_in(classroom, milestone),
        classroom.instructor.user,
        classroom.red,
    )
    told()
    add_comment(submission, "reasoning", "Why?", by=teacher)
    decide(submission, State.CHANGES, by=teacher)
    extend(milestone, red, milestone.due + timedelta(days=2), by=teacher)
    draft_grade(red, milestone, Marks({milestone.criteria.get().pk: 7}), by=teacher)
    release_grade(red, milestone, by=teacher)
    links = set(Notification.objects.values_list("link", flat=True))
    assert {classroom.ada.pages.get(link).status_code for link in links} == {200}
    heard = told()
    assert heard.keys() == {"ada", "ben"}
    assert [text.partition(":")[0] for text in heard["ben"]] == [
        "commented on Plan, version 1",
        "asked for changes to Plan, version 1",
        "extended Plan",
        "released your grade for Plan",
    ]
    events = classroom.ben.pages.get(f"/projects/{red.pk}/timeline/").context["events"]
    assert [(it.did, it.detail) for it in events] == [
        ("released the grade for “Plan”", ""),
        ("changed the team's deadline for “Plan”", ""),
        ("asked for changes to “Plan”", ""),
        ("commented on “Plan”", "Why?"),
        ("submitted “Plan”, version 1", ""),
    ]


def test_a_reply_is_told_to_whoever_began_the_thread(classroom, milestone):
    submission = hand_in(classroom, milestone)
    first = add_comment(submission, "reasoning", "Why?", by=classroom.assistant.user)
    told()
    add_comment(submission, "reasoning", "So.", thread=first.pk, by=classroom.ada.user)
    assert told().keys() == {"assistant", "ben"}


def test_a_hidden_verdict_is_in_neither_the_report_nor_the_zip(classroom, jobs_run):
    classroom.course.hide_verdicts = True
    classroom.course.save()
    team = SimpleNamespace(project=classroom.red, owner=classroom.ada)
    run = train(team, make_split(team, upload(team, as_csv(customers()))))
    full, at = run.evaluation.report, f"/projects/{classroom.red.pk}"

    def shown_to(person):
        content = b"".join(person.pages.get(f"{at}/export.zip").streaming_content)
        archive = zipfile.ZipFile(io.BytesIO(content))
        report = json.load(archive.open("runs/1/report.json"))
        return [
            full.summary.about_theirs in person.pages.get(f"{at}/report.html").text,
            full.verdict in archive.read("runs.csv").decode().splitlines()[1],
            report["verdict"] == full.verdict,
            bool(report["advice"]),
        ]

    assert shown_to(classroom.ada) == [False] * 4
    assert shown_to(classroom.instructor) == [True] * 4
