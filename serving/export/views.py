from django.http import FileResponse
from django.shortcuts import get_object_or_404

from projects.accounts.requests import SignedIn
from projects.runs.models import Run
from serving.export import actions


def export(request: SignedIn, pk: int) -> FileResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    return actions.export(run, by=request.user)
