import io
import json
import re

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from projects.accounts.models import User
from projects.keeping.scrubbing import Scrubber
from projects.semester.teaming import move_student
from projects.teams.actions import add_member, create_project
from projects.teams.models import Project
from projects.teams.next_steps import add_next_step
from tests import tallying
from tests.reviewing import DIAGNOSIS, hand_in, overfit, plan, review
from tests.scenes import post, train

ERASE = "/account/erase/"


def tables_with(pattern):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            found |= {table for row in cursor.fetchall() if re.search(pattern, str(row), re.I)}
    return found


def erase(person):
    return person.pages.post(ERASE, {"email": person.user.email, "password": "a test password"})


@pytest.fixture
def worked(classroom, jobs_run):
    """Ada has worked with Ben, been named by others, and been graded."""
    ada, ben, red, teacher = classroom.ada, classroom.ben, classroom.red, classroom.instructor
    for name in "Countess Lovelace", "Ada Byron":
        ada.user.name = name
        ada.user.save()
        add_next_step(red, "Ask ADA@example.org.", owner=ben.user, by=ada.user)
    first = overfit(ada, red)
    goal = {"target": "left", "references": [{"error": 0.1, "who": "Ada Byron"}]}
    post(ben, f"projects/{red.pk}/goals/", goal)
    classroom.owner = ada
    run = train(classroom, first.split, hypothesis="Ada Byron's idea")
    classroom.tally = tallying.start(ada, run, size=3)
    tallying.mark(ada, classroom.tally, 1, "blurry", note="Mine.")
    tallying.mark(ben, classroom.tally, 1, "dark", note="Ada Byron disagrees.")
    stage = plan(classroom).baseline
    work = hand_in(ada, red, stage, run=run.pk, **DIAGNOSIS)
    work.comments.create(by=teacher.user, part="run", text="Well done, Ada Byron.")
    line = classroom.student("ada").pk
    bonus = {f"adjust_{line}": 1, f"reason_{line}": "Ada Byron led it"}
    review(teacher, red, stage, "release", [1] * 9, **bonus)
    return classroom


def test_no_table_keeps_the_name_or_address_and_the_team_keeps_its_work(worked):
    traces, ben, red = "byron|lovelace|ada@|'007'", worked.ben, worked.red
    named = {"reviews_submission", "reviews_gradechange", "runs_evaluation", "teams_notification"}
    assert named <= tables_with(traces)
    figures = tallying.answer(ben, worked.tally)["categories"]
    errors = list(red.runs.values_list("evaluation__dev_error"))
    call_command("eraseuser", "Ada@example.org", yes=True, stdout=io.StringIO())

    assert tables_with(traces) == set()
    assert tallying.answer(ben, worked.tally)["categories"] == figures
    assert list(red.runs.values_list("evaluation__dev_error")) == errors
    alias = f"Former member {worked.ada.user.pk}"
    assert f"Well done, {alias}." in tallying.page(ben, red.submissions.get().get_absolute_url())
    assert alias in tallying.page(ben, f"/projects/{red.pk}/timeline/")
    assert worked.student("ben").awards.exists() and worked.teams()["Red"] == ["ben"]
    assert worked.ada.api.get("/api/v1/projects/").status_code == 401
    assert worked.ada.pages.get("/").status_code == 302


def test_the_export_has_their_own_words_and_grades_and_nobody_elses(worked):
    reply = worked.ada.pages.get("/account/export.json")
    held = reply.json()
    assert held["courses_taken"][0]["student_number"] == "007"
    assert [it["points"] for it in held["grades"]] == [worked.student("ada").awards.get().points]
    assert [it["note"] for it in held["work"]["marks"]] == ["Mine."]
    assert held["work"]["submissions"][0]["reasoning"] == "Because of the gap."
    assert "Okri" not in reply.text and "md5$" not in reply.text
    call_command("exportuser", "ada@example.org", stdout=(printed := io.StringIO()))
    assert json.loads(printed.getvalue())["work"] == held["work"]


def test_a_teammate_takes_over_and_a_project_that_nobody_else_is_on_goes(team):
    create_project("Mine alone", by=team.owner.user)
    assert "Mine alone" in team.owner.pages.get(ERASE).text
    wrong = team.owner.pages.post(ERASE, {"email": "owner@example.org", "password": "guess"})
    assert "not your password" in wrong.text
    assert erase(team.owner).status_code == 302
    assert list(Project.with_deleted.all()) == [team.project]
    assert [it.role for it in team.project.memberships.all()] == ["owner", "reviewer"]


def test_a_sign_in_on_another_device_keeps_no_address(team):
    for name in "owner", "member":
        form = {"login": f"{name}@example.org", "password": "a test password"}
        assert Client().post("/accounts/login/", form).status_code == 302
    assert erase(team.owner).status_code == 302
    held = str([session.get_decoded() for session in Session.objects.all()])
    assert "member@example.org" in held and "owner@example.org" not in held


def test_a_running_course_keeps_its_instructor_and_its_students(classroom):
    assert "would have no instructor" in erase(classroom.instructor).text
    with pytest.raises(CommandError, match="would have no instructor"):
        call_command("eraseuser", "instructor@example.org")
    assert "You are a student" in erase(classroom.ada).text
    classroom.course.archived = True
    classroom.course.save()
    assert erase(classroom.instructor).status_code == erase(classroom.ada).status_code == 302
    assert tables_with("byron|ada@|instructor@") == set()


def test_a_name_that_a_student_chose_changes_no_other_teams_words(classroom):
    ada, text = classroom.ada.user, "Get more rows, as Ada Byron said."
    step = add_next_step(classroom.blue, text, owner=None, by=classroom.cy.user)
    stage = classroom.course.milestones.create(title="more rows", due=step.created)
    User.objects.filter(pk=ada.pk).update(name="more rows")
    call_command("eraseuser", ada.email, yes=True, stdout=io.StringIO())
    step.refresh_from_db()
    stage.refresh_from_db()
    assert step.text == f"Get more rows, as Former member {ada.pk} said."
    assert stage.title == "more rows"


def test_an_unverified_address_takes_nobodys_roster_line_with_it(classroom, team):
    classroom.import_roster("Email,Name\nzoe@example.org,Zoe Real\n")
    User.objects.filter(pk=team.outsider.user.pk).update(
        email="zoe@example.org", email_verified=False
    )
    team.outsider.user.refresh_from_db()
    assert "Zoe Real" not in team.outsider.pages.get("/account/export.json").text
    assert erase(team.outsider).status_code == 302
    assert classroom.student("zoe").name == "Zoe Real"


def test_the_operator_can_erase_someone_who_never_joined(classroom, team):
    classroom.import_roster("Email,Name\nzoe@example.org,Zoe Real\n")
    move_student(classroom.student("zoe"), classroom.red, by=classroom.instructor.user)
    add_member(team.project, "zoe@example.org", "member", by=team.owner.user)
    with pytest.raises(CommandError, match="Add --yes"):
        call_command("eraseuser", "zoe@example.org")
    assert "accounts_user" not in tables_with("zoe@")
    call_command("eraseuser", "zoe@example.org", yes=True, stdout=io.StringIO())
    assert tables_with("zoe@|zoe real") == set()
    with pytest.raises(CommandError, match="no account"):
        call_command("eraseuser", "zoe@example.org", yes=True)


def test_words_that_only_resemble_the_name_or_address_stay():
    scrubber = Scrubber({"Max", "Al Li"}, {"al@uni.edu"}, "X")
    kept = "Max depth for Al Lim, val@uni.edu, a.al@uni.edu and al@uni.edu.au"
    assert scrubber.prose(kept) == kept
    assert scrubber.prose("Al Li's mail is AL@uni.edu.") == "X's mail is X."
    report = {"classes": ["Max"], "floor": {"who": "Max"}, "text": "against 2% for Max"}
    assert scrubber.shown(report) == {
        "classes": ["Max"],
        "floor": {"who": "X"},
        "text": "against 2% for X",
    }
