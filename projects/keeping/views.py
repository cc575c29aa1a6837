from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.keeping import deleting, erasing, exporting
from projects.keeping.forms import EraseForm
from projects.keeping.purging import UNDO_FOR
from projects.teams.access import require
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


def delete_project(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    require(request.user, project, "own")
    if request.method == "POST":
        deleting.delete_project(project, by=request.user)
        messages.success(
            request,
            f"“{project}” is deleted. You can bring it back below for {UNDO_FOR.days} days.",
        )
        return redirect("overview:home")
    why_not = deleting.why_not_deleted(project)
    return project_page(request, project, "keeping/delete.html", why_not=why_not, undo=UNDO_FOR)


@require_POST
def restore_project(request: SignedIn, pk: int) -> HttpResponse:
    project = get_object_or_404(deleting.recently_deleted(request.user), pk=pk)
    deleting.restore_project(project, by=request.user)
    messages.success(request, f"“{project}” is back.")
    return redirect(project)


@never_cache
def export_account(request: SignedIn) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="ml-rounds-account.json"'}
    return HttpResponse(exporting.export_account(request.user), "application/json", headers=headers)


def erase_account(request: SignedIn) -> HttpResponse:
    form = EraseForm(posted(request), request.user)
    if form.is_valid():
        with shown_on(form):
            erasing.erase_account(request.user)
            logout(request)
            messages.success(request, "Your account is erased.")
            return redirect("account_login")
    context = {
        "form": form,
        "why_not": erasing.why_not_erased(request.user),
        "alone": erasing.projects_alone(request.user),
    }
    return render(request, "keeping/erase.html", context)
