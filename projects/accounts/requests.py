"""Types for requests that are known to come from an account."""

from typing import Any, cast

from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails
from rest_framework.generics import GenericAPIView
from rest_framework.serializers import BaseSerializer

from projects.accounts.models import User


class SignedIn(HttpRequest):
    """Every page needs a sign-in unless it is marked `login_not_required`."""

    user: User
    htmx: HtmxDetails


class Route(GenericAPIView[Any]):
    """The base of every API view."""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def sent(self, shape: type[BaseSerializer[Any]]) -> dict[str, Any]:
        """The request's fields, checked against `shape`, ready to pass to an action."""
        serializer = shape(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)
