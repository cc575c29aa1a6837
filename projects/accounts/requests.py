"""Types for requests that are known to come from an account."""

from typing import Any, cast

from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.serializers import Serializer, ValidationError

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

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that asks for a CSV or a zip is not turned away because refusals are JSON."""
        return super().perform_content_negotiation(request, force=True)

    def sent(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        """The request's fields, checked against `shape`, ready to pass to an action."""
        serializer = shape(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        # A misspelt field must not pass for a request to use the default.
        if unknown := [name for name in serializer.initial_data if name not in serializer.fields]:
            known = ", ".join(name for name, it in serializer.fields.items() if not it.read_only)
            raise ValidationError(
                {name: [f"There is no such field. Choose from {known}."] for name in unknown}
            )
        return dict(serializer.validated_data)
