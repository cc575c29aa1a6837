import json

from django import template
from django.db.models import QuerySet

from diagnostics.columns import Cell
from projects.runs.models import Run
from projects.teams.models import Project
from serving.models import Deployment

register = template.Library()


@register.simple_tag
def deployments_of(project: Project) -> QuerySet[Deployment]:
    """With their runs, which a template cannot ask for in the same query."""
    return Deployment.objects.filter(project=project).select_related("run")


@register.filter
def serving(deployments: QuerySet[Deployment], run: Run) -> list[Deployment]:
    return [deployment for deployment in deployments if deployment.run_id == run.pk]


@register.filter
def as_json(cell: Cell) -> str:
    return json.dumps(cell, ensure_ascii=False)
