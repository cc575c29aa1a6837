from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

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
    with timezone.override(project.course.zone if project.course else settings.TIME_ZONE):
        return render(request, template, frame | context)
