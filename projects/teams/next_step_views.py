from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.teams.models import NextStep
from projects.teams.next_steps import finish_next_step, remove_next_step


@require_POST
def change_next_step(request: SignedIn, pk: int) -> HttpResponse:
    step = get_object_or_404(NextStep.objects.visible_to(request.user), pk=pk)
    if "remove" in request.POST:
        remove_next_step(step, by=request.user)
    else:
        finish_next_step(step, done="done" in request.POST, by=request.user)
    return redirect(f"{step.project.get_absolute_url()}#next-steps")
