from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from diagnostics import limits
from diagnostics.errors import Refused

Handler = Callable[[HttpRequest], HttpResponse]

# Inline styles stay allowed because bars and charts carry their sizes in them.
POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return handle


def refuse_huge_uploads(get_response: Handler) -> Handler:
    """Answers from the stated length, before any of the body is read."""

    def handle(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) <= limits.ARCHIVE_BYTES + limits.MB:
            return get_response(request)
        message = (
            f"This upload is too large. The limits are {limits.TABLE_BYTES // limits.MB} MB for a "
            f"table and {limits.ARCHIVE_BYTES // limits.GB} GB for an archive of images."
        )
        if request.path.startswith("/api/"):
            return JsonResponse({"file": [message]}, status=413)
        return render(request, "web/refused.html", {"message": message}, status=413)

    return handle


class ShowRefusals(MiddlewareMixin):
    """For a plain button, which has no form to put a refusal on."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        return render(request, "web/refused.html", {"message": error.message}, status=400)
