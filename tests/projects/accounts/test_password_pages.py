"""django-allauth's pages, on a site that can send mail."""

import re

import pytest
from allauth.account import urls as allauth
from django.urls import include, path

from config import urls as site

resets = [it for it in allauth.urlpatterns if it.name.startswith("account_reset_password")]
urlpatterns = [*site.urlpatterns, path("accounts/", include(resets))]
pytestmark = pytest.mark.urls(__name__)


def test_a_forgotten_password_is_reset_by_a_link_that_works_once(team, client, mailoutbox):
    client.post("/accounts/password/reset/", {"email": "owner@example.org"})
    (link,) = re.findall(r"/accounts/password/reset/key/\S+", mailoutbox[-1].body)
    form = client.get(link, follow=True)
    (action,) = re.findall(r'<form method="post" action="(.*?)"', form.text)
    client.post(action, dict.fromkeys(["password1", "password2"], "rather a long one"))

    team.owner.user.refresh_from_db()
    assert team.owner.user.check_password("rather a long one")
    assert "This link no longer works" in client.get(link, follow=True).text


@pytest.mark.parametrize("page", ["password/change/", "password/reset/", "logout/"])
def test_they_are_in_sentence_case_like_the_rest(team, page):
    shown = team.owner.pages.get(f"/accounts/{page}")
    assert shown.status_code == 200
    assert not re.findall(r"[a-z] (?:Password|Reset|Out)\b", shown.text)
