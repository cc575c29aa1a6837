"""Which web pages a browser lets call a deployment. It is no lock: the key is."""

from django.conf import settings
from django.http import HttpResponse
from django.http.response import HttpResponseBase

from serving.origins import as_origin
from serving.predict.routes import Route

_LOOPBACK = ("//127.0.0.1", "//localhost")


def allows(route: Route | None, origin: str) -> bool:
    if route and (origin in route.origins or "*" in route.origins):
        return origin.isascii() and origin.isprintable()
    # The site's own try-it page, under either name of this machine.
    return origin.replace(*_LOOPBACK) == as_origin(settings.SITE_URL).replace(*_LOOPBACK)


def preflight(route: Route | None, origin: str) -> HttpResponse:
    """The same for an address that does not exist as for an origin that is not allowed."""
    headers = {"Allow": "POST, OPTIONS"}
    if allows(route, origin):
        headers |= {
            "Access-Control-Allow-Methods": "POST",
            "Access-Control-Allow-Headers": "Authorization, Content-Type",
            "Access-Control-Max-Age": "600",
        }
    return HttpResponse(status=204, headers=headers)


def mark(response: HttpResponseBase, route: Route | None, origin: str) -> None:
    """Refusals too, so that a page can show why."""
    response["Vary"] = "Origin"
    if allows(route, origin):
        response["Access-Control-Allow-Origin"] = origin
        response["Access-Control-Expose-Headers"] = "Retry-After"
