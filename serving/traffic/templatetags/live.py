from django import template

from projects.runs.models import Run
from serving.traffic.actions import is_on_team
from serving.traffic.scoring import Scored, rung_of

register = template.Library()
register.filter("is_on", is_on_team)


@register.simple_tag
def live_rung(run: Run) -> Scored | None:
    return rung_of(run) if run.predictor else None
