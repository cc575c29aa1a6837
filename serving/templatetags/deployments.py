import json

from django import template
from django.db.models import QuerySet

from diagnostics.columns import Cell
from projects.teams.models import Project
from serving.models import Deployment

register = template.Library()


@register.simple_tag
def deployments_of(project: Project) -> QuerySet[Deployment]:
    """With their runs, which a template cannot ask for in the same query."""
    return Deployment.objects.filter(project=project).select_related("run")


@register.filter
def as_json(cell: Cell) -> str:
    return json.dumps(cell, ensure_ascii=False)
