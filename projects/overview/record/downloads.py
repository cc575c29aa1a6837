"""The two files as responses, for the pages and the API alike."""

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.text import slugify

from projects.accounts.models import User
from projects.overview.record.archive import zipped
from projects.overview.record.final_report import final_report
from projects.teams.models import Project


def report_file(project: Project, viewer: User, *, save: bool) -> HttpResponse:
    headers = _named(project, "-report.html", "attachment" if save else "inline")
    return HttpResponse(final_report(project, viewer), headers=headers)


def zip_file(project: Project, viewer: User) -> StreamingHttpResponse:
    headers = _named(project, ".zip", "attachment")
    return StreamingHttpResponse(zipped(project, viewer), "application/zip", headers=headers)


def _named(project: Project, ending: str, how: str) -> dict[str, str]:
    name = slugify(project.name) or "project"
    return {"Content-Disposition": f'{how}; filename="{name}{ending}"'}
