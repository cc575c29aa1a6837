"""How a `Refused` from an action reaches a form or an API client."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.forms import BaseForm
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from diagnostics.errors import Refused
from projects.web.outages import outage_behind


@contextmanager
def shown_on(form: BaseForm) -> Iterator[None]:
    """Ends the block and puts a refusal beside its field, so that the page keeps what was typed."""
    try:
        yield
    except Refused as refusal:
        form.add_error(refusal.field if refusal.field in form.fields else None, refusal.message)


def as_json(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        if outage := outage_behind(error):
            return Response({"detail": outage.message}, status=outage.status)
        body = {error.field: [error.message]} if error.field else {"detail": error.message}
        return Response(body, status=400)
    if isinstance(error, Http404):
        error = exceptions.NotFound("There is no such thing, or you are not on its team.")
    return exception_handler(error, context)
