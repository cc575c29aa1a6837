from collections.abc import Iterable
from html import escape

from django import template
from django.utils.safestring import SafeString

from diagnostics.tallying.examples.example import Value

register = template.Library()


@register.filter
def value_rows(values: Iterable[Value]) -> SafeString:
    """Table rows. A template loop over this many cells would take longer than saving a mark."""
    return SafeString("".join(map(_row, values)))


def _row(value: Value) -> str:
    own = escape(value.text)
    if value.unusual:
        own = f"<mark>{own}</mark> <small>{escape(value.unusual)}</small>"
    beside = "".join(f"<td>{escape(text)}</td>" for text in value.beside)
    return f'<tr><th scope="row">{escape(value.column)}</th><td>{own}</td>{beside}</tr>'
