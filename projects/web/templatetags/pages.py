"""Tags and filters available in every template."""

import msgspec
from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import slugify

from diagnostics.estimate import Estimate
from diagnostics.metrics.digits import format_error, format_gap, format_interval, format_score

register = template.Library()


@register.simple_tag
def term(entry: str, wording: str = "") -> SafeString:
    """A link to the glossary: `{% term "dev set" %}`, or `{% term "dev set" "dev" %}`."""
    link = reverse("manual", args=["glossary"])
    return format_html(
        '<a class="term" href="{}#{}">{}</a>', link, slugify(entry), wording or entry
    )


@register.filter
def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


@register.filter
def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@register.filter
def figure(number: float) -> str:
    """A number from the data, to four significant digits and with no exponent in usual ranges."""
    return f"{number:,.0f}" if 1_000 <= abs(number) < 1e12 else f"{number:.4g}"


@register.filter
def part_name(part: str) -> str:
    return part.replace("_", "-")


@register.simple_tag
def error(metric: str, amount: Estimate | float | None) -> SafeString:
    """An error with the digits that it supports, and its interval beside it."""
    if amount is None:
        return SafeString("undefined")
    text = format_error(metric, amount)
    if not isinstance(amount, Estimate) or amount.low == amount.high:
        return format_html("{}", text)
    return format_html('{} <span class="interval">{}</span>', text, format_interval(metric, amount))


@register.simple_tag
def score(metric: str, error: Estimate | float) -> str:
    """An error, shown as people quote the metric."""
    return format_score(metric, error, interval=True)


@register.simple_tag
def gap(metric: str, amount: Estimate | float) -> str:
    return format_gap(metric, amount, interval=True)
