"""One-time links, whatever they lead into: a project or a course."""

from contextlib import suppress

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse

from diagnostics.errors import Refused
from projects.accounts.actions import hand_over
from projects.accounts.models import Invitation, User
from projects.web.mail import try_mail


def link_for(token: str) -> str:
    return str(settings.SITE_URL) + reverse("accounts:join", args=[token])


def mail_link(invitation: Invitation, token: str, *, by: User) -> bool:
    """Whether the mail server took it."""
    context = {"invitation": invitation, "link": link_for(token), "by": by}
    body = render_to_string("accounts/invitation.txt", context)
    return try_mail(f"Join {invitation.place} on ML Rounds", body, invitation.email)


def find(token: str) -> Invitation | None:
    found = _matching(digest=Invitation.digest_of(token))
    return next((invitation for invitation in found if not invitation.expired), None)


def is_invited(email: str) -> bool:
    return bool(_matching(email=email))


@transaction.atomic
def accept(invitation: Invitation, *, by: User) -> None:
    invitation.place.lock()
    # Deleting is what spends the link, so of two people holding it only one gets in.
    spent, _ = type(invitation)._default_manager.filter(pk=invitation.pk).delete()
    if not spent:
        raise Refused("This link has been used already. Ask for a new one.")
    invitation.admit(by)
    if invitation.mailed and by.email == invitation.email:
        User.objects.filter(pk=by.pk).update(email_verified=True)
        accept_waiting(by)


def accept_waiting(user: User) -> None:
    """For an address that has just been verified, which needs no links, new or old."""
    for invitation in _matching(email=user.email):
        # One that cannot be taken up, into an archived course say, must not hold back the rest.
        with suppress(Refused):
            invitation.mailed = False
            accept(invitation, by=user)


def may_choose_password(invitation: Invitation) -> bool:
    """Whether the holder of a link gets its address's account, or has to sign in to it."""
    holder = User.objects.filter(email=invitation.email).first()
    return holder is None or (invitation.mailed and not holder.email_verified)


@transaction.atomic
def sign_up(invitation: Invitation, *, name: str, password: str) -> User:
    if not may_choose_password(invitation):
        raise Refused(f"{invitation.email} already has an account. Sign in to accept.")
    user = hand_over(invitation.email, password, verified=invitation.mailed)
    user.name = name
    user.save(update_fields=["name"])
    accept(invitation, by=user)
    return user


def _matching(**fields: str) -> list[Invitation]:
    kinds = [model for model in apps.get_models() if issubclass(model, Invitation)]
    return [invitation for kind in kinds for invitation in kind._default_manager.filter(**fields)]
