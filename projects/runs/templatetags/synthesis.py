from django import template

from diagnostics.columns import Cell
from projects.datasets.templatetags.cells import cell

register = template.Library()


@register.filter
def briefly(value: Cell) -> str:
    """Noise gives a number seventeen digits, of which a reader wants a few."""
    if isinstance(value, float):
        value = float(f"{value:.5g}") if abs(value) < 10_000 else round(value)
    return cell(value, withheld=False)
