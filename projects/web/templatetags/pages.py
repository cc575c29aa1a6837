"""Tags and filters available in every template."""

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import slugify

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
def part_name(part: str) -> str:
    return part.replace("_", "-")
