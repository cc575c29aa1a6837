import io
from smtplib import SMTPAuthenticationError
from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from knox.models import AuthToken
from rest_framework.test import APIClient

from projects.accounts.actions import first_account, hand_over, new_token
from projects.accounts.models import User

pytestmark = pytest.mark.django_db


def adduser(*arguments):
    printed = io.StringIO()
    call_command("adduser", *arguments, stdout=printed)
    return printed.getvalue().splitlines()


def status_with(token):
    return (
        APIClient()
        .get("/api/v1/projects/", headers={"Authorization": f"Bearer {token}"})
        .status_code
    )


def signs_in(email, password):
    return (
        Client().post("/accounts/login/", {"login": email, "password": password}).status_code == 302
    )


def test_adduser_prints_a_password_and_last_a_token_that_both_work():
    lines = adduser("Ada@Example.org")
    assert signs_in("ADA@example.org", lines[1].split()[-1])
    assert status_with(lines[-1]) == 200
    assert User.objects.verified().get().email == "ada@example.org"


def test_adduser_again_keeps_the_password_unless_asked():
    password = adduser("ada@example.org")[1].split()[-1]
    adduser("ada@example.org", "--instructor")
    assert signs_in("ada@example.org", password)
    assert User.objects.get().is_instructor
    adduser("ada@example.org", "--new-password")
    assert not signs_in("ada@example.org", password)


def test_adduser_takes_an_address_back_from_whoever_claimed_it_unverified():
    token = new_token(hand_over("ada@example.org", "the squatter's", verified=False))
    adduser("ada@example.org")
    assert status_with(token) == 401
    assert not signs_in("ada@example.org", "the squatter's")


def test_adduser_refuses_what_is_not_an_address():
    with pytest.raises(CommandError, match="not an email address") as refusal:
        adduser("ada")
    assert refusal.value.returncode == 2


def test_the_first_account_is_made_once_with_a_password_of_its_own():
    user, password = first_account()
    assert signs_in(user.email, password)
    assert first_account() is None
    user.delete()
    assert first_account()[1] != password


@pytest.mark.parametrize("path", ["signup/", "email/", "password/reset/"])
def test_there_is_no_sign_up_no_change_of_address_and_without_mail_no_reset(team, path):
    assert team.owner.pages.get(f"/accounts/{path}").status_code == 404


def test_a_token_is_shown_once_and_can_be_revoked(team):
    token = team.owner.pages.post("/account/tokens/").context["token"]
    assert status_with(token) == 200
    assert token not in team.owner.pages.get("/account/").text
    team.owner.pages.post("/account/tokens/revoke/")
    assert status_with(token) == 401
    assert AuthToken.objects.filter(user=team.member.user).exists()


def test_a_password_can_be_changed(team):
    new = "rather a long one"
    fields = {"oldpassword": "a test password", "password1": new, "password2": new}
    assert team.owner.pages.get("/accounts/password/change/").status_code == 200
    team.owner.pages.post("/accounts/password/change/", fields)
    assert signs_in("owner@example.org", new)


def test_a_test_mail_says_why_it_was_not_sent(settings, mailoutbox, monkeypatch):
    with pytest.raises(CommandError, match="Set MLROUNDS_EMAIL_URL"):
        call_command("sendtestemail", "ada@example.org")
    settings.MAIL_CONFIGURED = True
    call_command("sendtestemail", "ada@example.org", stdout=io.StringIO())
    assert [mail.to for mail in mailoutbox] == [["ada@example.org"]]
    refuse = Mock(side_effect=SMTPAuthenticationError(535, "Wrong password"))
    monkeypatch.setattr("django.core.mail.backends.locmem.EmailBackend.send_messages", refuse)
    with pytest.raises(CommandError, match=r"failed.*Wrong password"):
        call_command("sendtestemail", "ada@example.org")
