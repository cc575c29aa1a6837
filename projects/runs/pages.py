"""What the pages about a run share."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from projects.accounts.models import User
from projects.accounts.requests import SignedIn
from projects.runs.models import Run
from projects.runs.reports import report_for
from projects.teams.models import Project
from projects.teams.pages import project_page


def run_for(user: User, pk: int) -> Run:
    return get_object_or_404(Run.objects.visible_to(user).in_full(), pk=pk)


def run_numbered(project: Project, number: str) -> Run:
    """`number` is as it came in a request."""
    if not (number.isdecimal() and len(number) < 10):
        raise Http404
    return get_object_or_404(Run.objects.filter(project=project).in_full(), number=number)


def run_page(request: SignedIn, run: Run, template: str, /, **context: object) -> HttpResponse:
    """Renders a template that extends "runs/base.html"."""
    report = report_for(run, request.user)
    return project_page(request, run.project, template, run=run, report=report, **context)
