import hashlib

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from diagnostics.charts.theme import Chart, to_spec, to_svg


def chart_response(request: HttpRequest, chart: Chart) -> HttpResponse:
    """The chart as an SVG for an <img>. Drawing is the slow step, so it is cached by content."""
    spec = to_spec(chart)
    headers = {"ETag": f'"{_digest(spec)}"', "Cache-Control": "private, no-cache"}
    if unchanged := get_conditional_response(request, etag=headers["ETag"]):
        return unchanged
    return HttpResponse(_drawn(spec), content_type="image/svg+xml", headers=headers)


def svg_of(chart: Chart) -> str:
    return _drawn(to_spec(chart))


def _drawn(spec: str) -> str:
    return str(cache.get_or_set(f"chart:{_digest(spec)}", lambda: to_svg(spec), timeout=None))


def _digest(spec: str) -> str:
    return hashlib.sha256(spec.encode()).hexdigest()
