from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from projects.accounts.models import User
from projects.accounts.requests import SignedIn
from projects.teams.access import may
from projects.teams.models import Project


def project_for(user: User, pk: int) -> Project:
    return get_object_or_404(Project.objects.visible_to(user), pk=pk)


def project_page(
    request: SignedIn, project: Project, template: str, /, **context: object
) -> HttpResponse:
    """Renders a template that extends "teams/base.html"."""
    frame = {"project": project, "can_edit": may(request.user, project, "edit")}
    return render(request, template, frame | context)
