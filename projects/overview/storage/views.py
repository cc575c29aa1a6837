from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.jobs.models import Status
from projects.overview.storage import actions
from projects.teams.pages import project_for, project_page


@require_safe
def storage(request: SignedIn, pk: int) -> HttpResponse:
    project, only = project_for(request.user, pk), request.GET.get("kind", "")
    return project_page(
        request,
        project,
        "storage/storage.html",
        storage=actions.storage_of(project, only),
        only=only,
        most_listed=actions.LARGEST,
        waiting=project.jobs.filter(status=Status.QUEUED).count(),
        most_waiting=settings.JOB_QUEUE_LIMIT,
    )


@require_POST
def delete(request: SignedIn, pk: int, kind: str, thing: int) -> HttpResponse:
    project = project_for(request.user, pk)
    try:
        name = actions.free(project, kind, thing, by=request.user)
    except Refused as refusal:
        messages.warning(request, refusal.message)
    else:
        messages.success(request, f"“{name}” is deleted.")
    return redirect("storage:storage", pk)


app_name = "storage"
urlpatterns = [
    path("projects/<int:pk>/storage/", storage, name="storage"),
    path("projects/<int:pk>/storage/<slug:kind>/<int:thing>/delete/", delete, name="delete"),
]
