from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from projects.accounts.requests import SignedIn
from projects.datasets.forms import UploadForm
from projects.jobs.models import ACTIVE
from projects.overview.loop import loop_of
from projects.runs.models import Run
from projects.teams.models import Project
from projects.teams.pages import project_for, project_page

RECENT_RUNS = 10


def home(request: SignedIn) -> HttpResponse:
    projects = Project.objects.visible_to(request.user).annotate(run_count=Count("runs"))
    return render(request, "overview/home.html", {"projects": projects.order_by("-id")})


def project(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    return project_page(
        request,
        project,
        "overview/project.html",
        loop=loop_of(project),
        job=project.jobs.filter(status__in=ACTIVE).order_by("id").first(),
        runs=Run.objects.filter(project=project).listed()[:RECENT_RUNS],
        alone=project.memberships.count() == 1,
        upload_form=UploadForm(),
    )
