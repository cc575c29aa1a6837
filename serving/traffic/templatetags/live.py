from collections.abc import Sequence

from django import template
from django.db.models import Exists, OuterRef, QuerySet

from diagnostics.report import Stage
from projects.accounts.models import User
from serving.models import Deployment
from serving.traffic import standing
from serving.traffic.actions import is_on_team
from serving.traffic.models import Draw, DriftCheck
from serving.traffic.scoring import Scored, rung_of

register = template.Library()
register.filter("is_on", is_on_team)
register.simple_tag(standing.in_use)


@register.filter
def in_light_of(stages: Sequence[Stage], use: standing.InUse | None) -> list[Stage]:
    return [use.stage if use and it.number == use.stage.number else it for it in stages]


@register.filter
def with_signs_of_use(deployments: QuerySet[Deployment]) -> QuerySet[Deployment]:
    """So that one with nothing to show costs no query."""
    return deployments.annotate(
        sampled=Exists(Draw.objects.filter(version__run=OuterRef("run"))),
        checked=Exists(DriftCheck.objects.filter(version__deployment=OuterRef("pk"))),
    )


@register.simple_tag
def live_rung(deployment: Deployment) -> Scored | None:
    return rung_of(deployment.run)


@register.simple_tag
def last_check(deployment: Deployment, viewer: User) -> DriftCheck | None:
    return standing.checks_for(viewer).filter(version__deployment=deployment).first()
