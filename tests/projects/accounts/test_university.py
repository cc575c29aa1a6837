"""Sign-in against a real OpenID Connect provider, running on loopback."""

from urllib.parse import urlsplit

import pytest
import requests
from django.test import Client

from projects.accounts.actions import hand_over, new_token
from projects.accounts.models import User

START = "/accounts/oidc/university/login/"


def use_provider(settings, url):
    app = {"provider_id": "university", "name": "Example U", "client_id": "site", "secret": "s"}
    app["settings"] = {"server_url": url, "oauth_pkce_enabled": True}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}


@pytest.fixture
def sign_in(issuer, settings, classroom):
    use_provider(settings, issuer)
    classroom.import_roster("email,team\nnew@uni.example,Red\n")

    def go(email, subject="1", browser=None, query="", **claims):
        requests.put(f"{issuer}/users/{subject}", json={"email": email, **claims}, timeout=30)
        browser = browser or Client()
        there = browser.get(START + query).url
        answer = requests.post(there, {"sub": subject}, allow_redirects=False, timeout=30)
        back = urlsplit(answer.headers["Location"])
        return browser.get(f"{back.path}?{back.query}", follow=True)

    return go


def who(page):
    return getattr(page.context["user"], "email", None)


def test_a_student_on_a_roster_gets_an_account_and_their_team(sign_in, classroom):
    page = sign_in("New@uni.example", email_verified=True, name="Nia")
    assert list(page.context["projects"]) == [classroom.red]
    user = User.objects.get(email="new@uni.example")
    assert (user.name, user.email_verified, user.has_usable_password()) == ("Nia", True, False)
    assert page.client.get("/accounts/password/change/", follow=True).status_code == 200


def test_signing_in_from_the_invitation_does_not_end_on_its_spent_link(sign_in, classroom):
    link = urlsplit(classroom.course.invitations.get().link).path
    assert "Sign in with Example U" in Client().get(link).text
    assert sign_in("new@uni.example", query=f"?next={link}", email_verified=True).status_code == 200


def test_someone_who_was_never_invited_gets_no_account(sign_in):
    assert "not on a course" in sign_in("other@uni.example", email_verified=True).text
    assert not User.objects.filter(email="other@uni.example").exists()


@pytest.mark.parametrize("claims", [{}, {"email_verified": False}, {"email_verified": "false"}])
def test_an_address_that_is_not_vouched_for_opens_nothing(sign_in, claims):
    page = sign_in("instructor@example.org", **claims)
    assert (who(page), "does not vouch" in page.text) == (None, True)


def test_a_trusted_domain_stands_in_for_a_missing_claim_but_not_a_false_one(sign_in, settings):
    settings.OIDC_TRUSTED_DOMAINS = ["uni.example"]
    assert who(sign_in("new@uni.example", email_verified=False)) is None
    assert who(sign_in("ada@example.org")) is None
    assert who(sign_in("new@uni.example")) == "new@uni.example"


def test_a_squatter_keeps_no_password_session_or_token(sign_in):
    token = new_token(squatter := hand_over("new@uni.example", "the squatter's", verified=False))
    (browser := Client()).force_login(squatter)
    assert who(sign_in("new@uni.example", email_verified=True)) == "new@uni.example"
    assert not User.objects.get(pk=squatter.pk).check_password("the squatter's")
    assert browser.get("/").status_code == 302
    headers = {"Authorization": f"Bearer {token}"}
    assert Client().get("/api/v1/projects/", headers=headers).status_code == 401


def test_a_verified_account_keeps_its_password_and_follows_its_identity(sign_in):
    sign_in("ada@example.org", email_verified=True)
    assert User.objects.get(email="ada@example.org").check_password("a test password")
    assert who(sign_in("renamed@example.org", email_verified=True)) == "ada@example.org"
    assert who(sign_in("ada@example.org", subject="2", email_verified=True)) is None


def test_an_identity_is_never_tied_to_whoever_is_signed_in(sign_in, classroom):
    browser, query = classroom.cy.pages, "?process=connect"
    page = sign_in("new@uni.example", browser=browser, query=query, email_verified=True)
    assert who(page) == "new@uni.example"
    assert not classroom.cy.user.socialaccount_set.exists()


def test_a_provider_that_fails_gives_a_message(db, settings, issuer):
    use_provider(settings, f"{issuer}/wrong")
    assert "did not work" in Client().get(START, follow=True).text


def test_without_a_provider_there_is_no_such_page(db):
    assert Client().get(START).status_code == 404
