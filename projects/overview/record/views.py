from django.core.paginator import Paginator
from django.http import HttpResponse, StreamingHttpResponse
from django.views.decorators.http import require_safe

from projects.accounts.requests import SignedIn
from projects.overview.record import downloads
from projects.overview.record.timeline import events_of, rows_of
from projects.teams.pages import project_for, project_page

PAGE = 50


@require_safe
def timeline(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    page = Paginator(rows_of(project), PAGE).get_page(request.GET.get("page"))
    events = events_of(project, page)
    return project_page(request, project, "record/timeline.html", page=page, events=events)


@require_safe
def report(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    return downloads.report_file(project, request.user, save="save" in request.GET)


@require_safe
def export(request: SignedIn, pk: int) -> StreamingHttpResponse:
    return downloads.zip_file(project_for(request.user, pk), request.user)
