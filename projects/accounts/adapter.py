from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from projects.accounts.actions import revoke_tokens
from projects.accounts.models import User


class ClosedSignUp(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def set_password(self, user: User, password: str) -> None:
        # Whoever first claimed an unverified address must not outlast its owner's reset.
        if not user.email_verified:
            revoke_tokens(user)
        super().set_password(user, password)
