from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from projects.accounts.requests import SignedIn
from projects.courses.models import Course
from projects.datasets.forms import UploadForm
from projects.jobs.models import ACTIVE
from projects.overview.loop import loop_of
from projects.reviews.agenda import agenda_of
from projects.reviews.deadlines import dues_of, what_is_due
from projects.reviews.peers import listed_reviews
from projects.runs.models import Run
from projects.teams.models import Project
from projects.teams.pages import project_for, project_page

RECENT_RUNS = 10


def home(request: SignedIn) -> HttpResponse:
    # Only those with a membership: staff find the teams that they review in the course.
    own = Project.objects.filter(memberships__user=request.user).select_related("course")
    projects = own.annotate(run_count=Count("runs")).order_by("-id")
    courses = Course.objects.visible_to(request.user)
    teams = [it for it in projects if it.course and not it.course.archived]
    dues = [due for team in teams for due in what_is_due(dues_of(team))]
    reviews = listed_reviews(request.user).filter(project__in=teams, comments=None)
    context = {"projects": projects, "courses": courses, "dues": dues, "peer_reviews": reviews}
    dropped = request.user.enrolments.filter(dropped=True, course__archived=False)
    left = dropped.exclude(course__in=courses).values_list("course__name", flat=True)
    return render(request, "overview/home.html", {**context, "dropped_from": left})


def project(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    return project_page(
        request,
        project,
        "overview/project.html",
        loop=loop_of(project, request.user),
        job=project.jobs.filter(status__in=ACTIVE).order_by("id").first(),
        runs=Run.objects.filter(project=project).listed()[:RECENT_RUNS],
        alone=not project.course and project.memberships.count() == 1,
        upload_form=UploadForm(),
        agenda=agenda_of(project, request.user),
    )
