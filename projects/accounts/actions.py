import secrets

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.db import transaction
from knox.models import AuthToken

from diagnostics.errors import Refused
from projects.accounts.models import User

FIRST_ADDRESS = "owner@example.org"


def clean_address(email: str) -> str:
    address = email.strip().lower()
    try:
        validate_email(address)
        MaxLengthValidator(254)(address)
    except ValidationError:
        raise Refused(f"“{email}” is not an email address.", field="email") from None
    return address


def generate_password() -> str:
    return secrets.token_urlsafe(12)


def new_token(user: User) -> str:
    _, token = AuthToken.objects.create(user)
    return str(token)


def revoke_tokens(user: User) -> None:
    AuthToken.objects.filter(user=user).delete()


@transaction.atomic
def hand_over(email: str, password: str | None, *, verified: bool) -> User:
    """Make the account for an address, or give an existing one to the holder of this password.

    Anyone might have claimed an unverified address, so their tokens end with their password.
    A university identity is untied, and ties itself again at its next sign-in.
    """
    user, _ = User.objects.get_or_create(email=clean_address(email))
    if not user.email_verified:
        revoke_tokens(user)
    SocialAccount.objects.filter(user=user).delete()
    user.email_verified |= verified
    user.set_password(password)
    user.save()
    return user


def first_account() -> tuple[User, str] | None:
    """An account and its generated password, for a site that has no account yet."""
    if User.objects.exists():
        return None
    password = generate_password()
    return hand_over(FIRST_ADDRESS, password, verified=True), password
