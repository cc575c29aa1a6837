import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from projects.accounts.actions import hand_over, new_token
from projects.accounts.models import User

PASSWORD = {"password": "rather a long one"}
NEW = "email,name,team\nnew@example.org,=Nia,Red\n"


@pytest.fixture
def mail(settings, mailoutbox, jobs_run):
    settings.MAIL_CONFIGURED = True
    return mailoutbox


def listed_links(classroom):
    return re.findall(r"http\S+", classroom.instructor.pages.get(classroom.url("links.csv")).text)


def test_a_link_handed_out_seats_a_new_student_once(classroom):
    classroom.import_roster(NEW)
    (link,) = listed_links(classroom)
    student = Client()
    assert student.post(link, PASSWORD).url == classroom.url()
    assert student.get(classroom.red.get_absolute_url()).status_code == 200
    assert not User.objects.get(email="new@example.org").email_verified
    assert Client().get(link).status_code == 404


def test_the_link_of_an_assistant_just_added_comes_before_the_students(classroom):
    classroom.import_roster(NEW)
    sent = {"email": "zoe@example.org", "role": "assistant"}
    shown = classroom.instructor.pages.post(classroom.url("staff/"), sent, follow=True)
    assert "with the link below" in shown.text
    zoe = classroom.course.invitations.get(email="zoe@example.org")
    assert re.search(r"http[^<\s]+/join/[^<]+", shown.text)[0] == zoe.link


def test_the_export_keeps_a_name_from_being_a_formula(classroom):
    classroom.import_roster(NEW)
    assert ",'=Nia," in classroom.instructor.pages.get(classroom.url("links.csv")).text


def test_an_unverified_account_is_not_enrolled(classroom):
    hand_over("new@example.org", "the squatter's", verified=False)
    classroom.import_roster(NEW)
    assert not classroom.student("new").joined


def test_a_mailed_link_is_never_shown_and_takes_the_address_from_a_squatter(classroom, mail):
    token = new_token(squatter := hand_over("new@example.org", "the squatter's", verified=False))
    (browser := Client()).force_login(squatter)
    classroom.import_roster(NEW)
    assert listed_links(classroom) == []
    Client().post(re.search(r"http\S+", mail[0].body)[0], PASSWORD)
    assert classroom.student("new").user.email_verified
    assert browser.get(classroom.url()).status_code == 302
    headers = {"Authorization": f"Bearer {token}"}
    assert Client().get("/api/v1/courses/", headers=headers).status_code == 401


def test_when_mail_fails_the_import_stands_and_staff_get_the_links(classroom, mail, monkeypatch):
    tries = []

    def refuse(backend, letters):
        tries.append(letters)
        raise ConnectionRefusedError

    monkeypatch.setattr(EmailBackend, "send_messages", refuse)
    assert classroom.import_roster("".join(f"s{n}@x.org\n" for n in range(20)))["added"] == 20
    assert (len(listed_links(classroom)), len(tries)) == (20, 3)
    Client().post(listed_links(classroom)[0], PASSWORD)
    assert not User.objects.get(email="s0@x.org").email_verified


def test_mail_cut_short_by_a_restart_is_reported_and_sent_again(classroom, mail, monkeypatch):
    with monkeypatch.context() as restart:
        restart.setattr("projects.semester.inviting.post_after_commit", lambda post: None)
        classroom.import_roster(NEW)
    pages, links = classroom.instructor.pages, classroom.url("links/")
    assert "Mail the rest" not in pages.get(links).text
    classroom.course.invitations.update(created=timezone.now() - timedelta(minutes=4))
    assert "not mailed" in pages.get(classroom.url("roster/")).text
    assert "Mail the rest" in pages.get(links).text
    assert "Mail the rest" not in pages.post(links, {"email": "new@example.org"}, follow=True).text
    assert [letter.to for letter in mail] == [["new@example.org"]]


def test_a_slow_mail_server_is_not_taken_for_a_restart(classroom, mail, monkeypatch):
    clock, stranded = [timezone.now()], []

    def take_a_minute(backend, letters):
        clock[0] += timedelta(minutes=1)
        stranded.append(any(it.stranded for it in classroom.course.invitations.all()))

    monkeypatch.setattr(timezone, "now", lambda: clock[0])
    monkeypatch.setattr(EmailBackend, "send_messages", take_a_minute)
    classroom.import_roster("".join(f"s{n}@x.org\n" for n in range(6)))
    assert stranded == [False] * 6


def test_renewing_replaces_an_expired_link(classroom):
    classroom.import_roster(NEW)
    (old,) = listed_links(classroom)
    classroom.course.invitations.update(created=timezone.now() - timedelta(days=31))
    assert listed_links(classroom) == []
    classroom.instructor.pages.post(classroom.url("links/"), {"email": "new@example.org"})
    assert [Client().get(it).status_code for it in (old, *listed_links(classroom))] == [404, 200]


def test_dropping_a_student_withdraws_their_link(classroom):
    classroom.import_roster(NEW)
    (link,) = listed_links(classroom)
    classroom.instructor.pages.post(f"/students/{classroom.student('new').pk}/", {"drop": ""})
    assert Client().get(link).status_code == 404


def test_someone_already_in_the_course_cannot_use_up_a_link(classroom):
    classroom.import_roster(NEW)
    (link,) = listed_links(classroom)
    assert [it.pages.post(link).status_code for it in (classroom.cy, classroom.instructor)] == [
        400
    ] * 2
    assert listed_links(classroom) == [link]


def test_a_place_that_the_wrong_person_took_can_be_taken_back(classroom):
    classroom.import_roster(NEW)
    classroom.outsider.pages.post(listed_links(classroom)[0])
    assert "joined as stranger@" in classroom.instructor.pages.get(classroom.url("roster/")).text
    classroom.instructor.pages.post(f"/students/{classroom.student('new').pk}/", {"afresh": ""})
    assert classroom.outsider.pages.get(classroom.red.get_absolute_url()).status_code == 404
    assert len(listed_links(classroom)) == 1


def test_an_account_that_the_operator_makes_later_needs_no_link(classroom):
    classroom.import_roster(NEW)
    call_command("adduser", "New@example.org", stdout=StringIO())
    assert classroom.red.memberships.filter(user__email="new@example.org").exists()


def test_an_invited_assistant_joins_the_staff(classroom):
    body = {"email": "ta@example.org", "role": "assistant"}
    classroom.instructor.pages.post(classroom.url("staff/"), body)
    (assistant := Client()).post(listed_links(classroom)[0], PASSWORD)
    assert assistant.get(classroom.url("roster/")).status_code == 200


def test_the_last_instructor_stays(classroom):
    post = classroom.course.staff.get(role="instructor")
    assert classroom.instructor.pages.post(f"/staff/{post.pk}/", {"remove": ""}).status_code == 400
