"""`{{ run|verdict_for:user }}` and `run|report_for:user`, for pages that list or quote runs."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from diagnostics.estimate import Estimate
from diagnostics.knobs import spell
from diagnostics.metrics.digits import format_error, format_interval
from diagnostics.report import CurveForecast
from projects.runs.reports import report_for, verdict_for

register = template.Library()
register.filter(report_for)
register.filter(verdict_for)
register.filter(spell)


@register.simple_tag
def forecast_cells(metric: str, point: CurveForecast) -> SafeString:
    band = Estimate(point.dev, point.low, point.high)
    return format_html(
        "<td>{}</td><td>{}</td>", format_error(metric, band), format_interval(metric, band)
    )
