from django import template
from django.utils.safestring import SafeString

from diagnostics.columns import Cell

register = template.Library()

LONGEST = 400
_SEALED = SafeString('<em class="text-body-secondary">sealed</em>')
_MISSING = SafeString('<span class="text-body-secondary" title="missing">–</span>')


@register.simple_tag
def cell(value: Cell, withheld: bool) -> str:
    """A tag, since including a template for each of a page's thousand cells is slow."""
    if withheld or value is None:
        return _SEALED if withheld else _MISSING
    text = str(value)
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}…"
