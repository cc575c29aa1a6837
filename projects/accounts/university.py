"""Sign-in through the university's OpenID Connect provider. It is no open sign-up."""

import logging
from collections.abc import Mapping
from typing import NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from diagnostics.errors import Refused
from projects.accounts.actions import clean_address, hand_over
from projects.accounts.invitations import accept_waiting, is_invited
from projects.accounts.models import User

log = logging.getLogger(__name__)

FAILED = "Signing in with your university did not work. Try again, or use a password."


def vouched_address(claims: Mapping[str, object]) -> str:
    if not claims.get("email"):
        raise Refused("Your university did not say what your email address is.")
    email, verified = clean_address(str(claims["email"])), claims.get("email_verified")
    # Some providers never send the claim. The operator may then trust them for named domains.
    trusted = verified is None and email.rpartition("@")[2] in settings.OIDC_TRUSTED_DOMAINS
    if str(verified).lower() != "true" and not trusted:
        raise Refused(
            f"Your university does not vouch for {email}. Use your invitation link and a password."
        )
    return email


def account_for(email: str, name: str) -> User:
    """The account of an address that the provider vouches for, if it has one or is invited."""
    user = User.objects.filter(email=email).first()
    if user is None and not is_invited(email):
        raise Refused(
            f"{email} is not on a course's roster and has not been invited to a project. "
            "Ask your instructor to add this address."
        )
    if user and SocialAccount.objects.filter(user=user).exists():
        # Universities give old addresses to new people.
        raise Refused(
            f"{email} belongs to another university identity here. Ask whoever runs this site."
        )
    if user is None or not user.email_verified:
        user = hand_over(email, None, verified=True)
        user.name = name[:100]
        user.save(update_fields=["name"])
    accept_waiting(user)
    return user


class InvitedOnly(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # Any other process would tie the identity to whoever happens to be signed in.
        sociallogin.state["process"] = "login"
        if sociallogin.is_existing:
            return
        given = sociallogin.account.extra_data
        # An address and the word on it must come from the same place.
        sources = [given.get("userinfo", {}), given.get("id_token", {})]
        claims: Mapping[str, object] = next((it for it in sources if it.get("email")), {})
        try:
            with transaction.atomic():
                user = account_for(vouched_address(claims), str(claims.get("name") or ""))
                sociallogin.connect(request, user)
        except Refused as refusal:
            raise ImmediateHttpResponse(_back_to_sign_in(request, refusal.message)) from refusal
        if str(sociallogin.state.get("next")).startswith("/join/"):
            # That link may just have been spent.
            del sociallogin.state["next"]

    def on_authentication_error(
        self, request: HttpRequest, provider: object, **details: object
    ) -> NoReturn:
        log.warning("OpenID Connect failed: %s", details.get("exception") or details.get("error"))
        raise ImmediateHttpResponse(_back_to_sign_in(request, FAILED))


@login_not_required
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Reached by a link: the pages' `form-action` would stop a form's redirects to the provider."""
    try:
        response: HttpResponse = views.login(request, provider_id)
    except OSError:
        log.exception("The OpenID Connect provider does not answer")
        return _back_to_sign_in(request, FAILED)
    return response


def _back_to_sign_in(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect("account_login")
