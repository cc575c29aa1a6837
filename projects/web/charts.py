import hashlib

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from diagnostics.charts.theme import Chart, to_spec, to_svg


def chart_response(request: HttpRequest, chart: Chart) -> HttpResponse:
    """The chart as an SVG for an <img>. Drawing is the slow step, so it is cached by content."""
    spec = to_spec(chart)
    digest = hashlib.sha256(spec.encode()).hexdigest()
    headers = {"ETag": f'"{digest}"', "Cache-Control": "private, no-cache"}
    if unchanged := get_conditional_response(request, etag=headers["ETag"]):
        return unchanged
    svg = cache.get_or_set(f"chart:{digest}", lambda: to_svg(spec), timeout=None)
    return HttpResponse(svg, content_type="image/svg+xml", headers=headers)
