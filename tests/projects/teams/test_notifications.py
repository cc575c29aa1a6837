from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from projects.semester.teaming import move_student
from projects.teams.actions import remove_member
from projects.teams.letters import mail_due
from projects.teams.models import Notification
from projects.teams.next_steps import add_next_step
from projects.teams.notifications import notify

PAGE = "/notifications/"


def told(person):
    return [it.text for it in person.pages.get(PAGE).context["page"]]


def give_step(team, owner, text="Label 200 more rows"):
    add_next_step(team.project, text, owner=owner.user, by=team.owner.user)


@pytest.fixture
def mailing(team, settings, jobs_run):
    settings.MAIL_CONFIGURED = True


def test_being_added_and_given_a_step_is_told_to_that_person_alone(team):
    give_step(team, team.member)
    assert told(team.member) == [
        "owner@example.org gave you a next step: Label 200 more rows",
        "owner@example.org added you as a member",
    ]
    assert told(team.reviewer) == ["owner@example.org added you as a reviewer"]


def test_nobody_is_told_of_their_own_act_or_of_a_project_they_cannot_see(team):
    give_step(team, team.owner)
    notify(team.project, [team.outsider.user], "did something", "/", by=team.owner.user)
    assert not Notification.objects.filter(user__in=[team.owner.user, team.outsider.user])


def test_students_are_told_of_the_team_that_staff_put_them_in_and_forget_the_old_one(classroom):
    move_student(classroom.student("ada"), classroom.blue, by=classroom.instructor.user)
    listed = classroom.ada.pages.get(PAGE).context["page"]
    assert [it.project for it in listed] == [classroom.blue]
    assert told(classroom.cy) == ["instructor@example.org added you as a member"]


def test_someone_who_has_left_no_longer_reads_the_projects_news(team):
    give_step(team, team.member)
    remove_member(team.member.user.memberships.get(), by=team.owner.user)
    assert told(team.member) == []


def test_the_top_bar_counts_the_unread_in_one_query(team, django_assert_num_queries):
    give_step(team, team.member)
    # The session, the account, and the count.
    with django_assert_num_queries(3):
        assert "Notifications, 2 unread" in team.member.pages.get("/projects/new/").text


def test_following_one_marks_it_read_and_a_button_marks_the_rest(team):
    give_step(team, team.member)
    own = team.member.user.notifications
    followed = team.member.pages.post(f"{PAGE}{own.first().pk}/")
    assert followed.url == f"/projects/{team.project.pk}/#next-steps"
    assert own.unread() == 1
    team.member.pages.post(PAGE)
    assert (own.unread(), team.reviewer.user.notifications.unread()) == (0, 1)


def test_it_is_mailed_with_a_link_until_the_person_turns_mail_off(team, mailing, settings):
    give_step(team, team.member, "Try <this>\nBcc: someone@example.org")
    (letter,) = mail.outbox
    assert letter.recipients() == ["member@example.org"]
    assert letter.subject.startswith("Churn: owner@example.org gave you a next step: Try <this> ")
    assert f"{settings.SITE_URL}/projects/{team.project.pk}/" in letter.body
    team.member.pages.post(f"{PAGE}mail/")
    give_step(team, team.member)
    assert len(mail.outbox) == 1
    assert len(told(team.member)) == 3


def test_an_address_that_was_never_verified_gets_no_mail(team, mailing):
    team.member.user.email_verified = False
    team.member.user.save()
    give_step(team, team.member)
    assert mail.outbox == []


@pytest.fixture
def unsent(team, mailing, monkeypatch):
    """A notification made while the mail server was down. It is back now."""

    def refuse(*_):
        raise ConnectionRefusedError

    with monkeypatch.context() as patch:
        patch.setattr("projects.web.mail.send_mail", refuse)
        give_step(team, team.member)


def look_after(monkeypatch, **span):
    later = timezone.now() + timedelta(**span)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: later)
        mail_due()


def test_a_mail_server_that_is_down_fails_nothing_and_gets_it_once_later(team, unsent, monkeypatch):
    assert len(told(team.member)) == 2
    counts = []
    for minutes in 0, 2, 600:
        look_after(monkeypatch, minutes=minutes)
        counts.append(len(mail.outbox))
    assert counts == [0, 1, 1]


def test_mail_is_given_up_after_two_days(unsent, monkeypatch):
    look_after(monkeypatch, days=3)
    assert mail.outbox == []
    assert not Notification.objects.exclude(mail_due=None)


def test_turning_mail_off_stops_what_is_still_owed(team, unsent, monkeypatch):
    team.member.pages.post(f"{PAGE}mail/")
    look_after(monkeypatch, minutes=2)
    assert mail.outbox == []
