import nh3
from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from projects.reviews.deadlines import spell

register = template.Library()
register.filter("in_zone", spell)

# No raw HTML, and no images: one would make every reader's browser fetch an address.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
_CLEANER = nh3.Cleaner(url_schemes={"http", "https", "mailto"})


@register.filter
def markdown(text: str) -> SafeString:
    """For what people write."""
    return mark_safe(f'<div class="prose">{_CLEANER.clean(_MARKDOWN.render(text))}</div>')


@register.filter
def points(number: float | None) -> str:
    return "" if number is None else f"{number:g}"
