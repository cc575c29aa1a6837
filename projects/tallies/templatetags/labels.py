from django import template

from projects.runs.models import Run
from projects.tallies.labels.review import Provisional, provisional

register = template.Library()


@register.simple_tag
def provisional_labels(run: Run) -> Provisional | None:
    return provisional(run)
