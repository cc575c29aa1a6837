import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from projects.accounts.actions import hand_over
from projects.accounts.models import User

PASSWORD = {"password": "rather a long one"}


def add(team, email, role="member", by="owner"):
    route = f"/api/v1/projects/{team.project.pk}/members/"
    return getattr(team, by).api.post(route, {"email": email, "role": role})


def role_of(team, email):
    return team.project.memberships.filter(user__email=email).values_list("role", flat=True).first()


def test_a_verified_address_joins_at_once_whatever_its_case(team):
    assert add(team, "Outsider@example.org", "reviewer").json()["joined"]
    assert team.outsider.api.get(f"/api/v1/projects/{team.project.pk}/").status_code == 200


def test_only_an_owner_adds_people(team):
    statuses = [
        add(team, "new@example.org", by=by).status_code for by in ("member", "reviewer", "outsider")
    ]
    assert statuses == [403, 403, 404]


def test_a_refusal_names_the_field(team):
    assert list(add(team, "member@example.org").json()) == ["email"]
    assert list(add(team, "new@example.org", "boss").json()) == ["role"]


def test_an_unverified_account_is_never_added_directly(team):
    hand_over("new@example.org", "the squatter's", verified=False)
    assert add(team, "new@example.org").json()["link"]
    assert role_of(team, "new@example.org") is None


def test_a_link_makes_an_unverified_account_and_works_once(team):
    link = add(team, "new@example.org", "reviewer").json()["link"]
    assert Client().post(link, PASSWORD, follow=True).context["project"] == team.project
    assert role_of(team, "new@example.org") == "reviewer"
    assert not User.objects.get(email="new@example.org").email_verified
    assert team.outsider.pages.post(link).status_code == 404


def test_a_link_passed_by_hand_cannot_take_over_an_account(team):
    user = hand_over("new@example.org", "their own password", verified=False)
    reply = Client().post(add(team, "new@example.org").json()["link"], PASSWORD)
    user.refresh_from_db()
    assert "Sign in to join" in reply.text
    assert user.check_password("their own password")


def test_a_mailed_link_is_hidden_from_the_sender_and_verifies_the_address(
    team, settings, mailoutbox
):
    settings.MAIL_CONFIGURED = True
    assert add(team, "new@example.org").json()["link"] is None
    Client().post(re.search(r"http\S+", mailoutbox[0].body)[0], PASSWORD)
    assert User.objects.get(email="new@example.org").email_verified


def test_an_old_link_no_longer_works(team):
    link = add(team, "new@example.org").json()["link"]
    team.project.invitations.update(created=timezone.now() - timedelta(days=31))
    assert Client().get(link).status_code == 404


def test_a_weak_password_does_not_spend_the_link(team):
    link = add(team, "new@example.org").json()["link"]
    assert "too short" in Client().post(link, {"password": "abc"}).text
    assert Client().post(link, PASSWORD).status_code == 302


def test_the_last_owner_can_neither_leave_nor_step_down(team):
    own = team.project.memberships.get(user=team.owner.user)
    assert team.owner.pages.post(f"/members/{own.pk}/remove/").status_code == 400
    assert team.owner.pages.post(f"/members/{own.pk}/role/", {"role": "member"}).status_code == 400
    assert role_of(team, "owner@example.org") == "owner"


def test_a_member_can_leave_but_cannot_remove_or_promote(team):
    own, other = (team.project.memberships.get(user=it.user) for it in (team.member, team.reviewer))
    assert team.member.pages.post(f"/members/{other.pk}/remove/").status_code == 403
    assert team.member.pages.post(f"/members/{own.pk}/role/", {"role": "owner"}).status_code == 403
    team.member.pages.post(f"/members/{own.pk}/remove/")
    assert team.member.pages.get(team.project.get_absolute_url()).status_code == 404
