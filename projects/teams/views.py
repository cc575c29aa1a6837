from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.teams import actions
from projects.teams.access import may, require
from projects.teams.forms import MemberForm, ProjectForm, RoleForm
from projects.teams.models import Membership, ProjectInvitation, Role
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


def new_project(request: SignedIn) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect(actions.create_project(**form.cleaned_data, by=request.user))
    return render(request, "teams/new.html", {"form": form})


def edit_project(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    require(request.user, project, actions.right_to_describe(project, request.user))
    form = ProjectForm(posted(request), initial={"name": project.name, "about": project.about})
    form.fields["name"].disabled = not may(request.user, project, "own")
    if form.is_valid():
        with shown_on(form):
            actions.describe_project(project, **form.cleaned_data, by=request.user)
            return redirect(project)
    return project_page(request, project, "teams/edit.html", form=form)


@never_cache
def team(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    form, invited = MemberForm(posted(request)), None
    if form.is_valid():
        with shown_on(form):
            added = actions.add_member(project, **form.cleaned_data, by=request.user)
            if isinstance(added, Membership):
                messages.success(request, f"{added.user} is now on the project.")
                return redirect("teams:team", pk)
            form, invited = MemberForm(), added
    return project_page(
        request,
        project,
        "teams/course_team.html" if project.course else "teams/team.html",
        enrolments=project.enrolments.filter(dropped=False),
        form=form,
        invited=invited,
        memberships=project.memberships.select_related("user"),
        roles=Role.choices,
        is_owner=may(request.user, project, "own"),
    )


@require_POST
def change_role(request: SignedIn, pk: int) -> HttpResponse:
    membership = get_object_or_404(Membership.objects.visible_to(request.user), pk=pk)
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose owner, member or reviewer.")
    actions.change_role(membership, form.cleaned_data["role"], by=request.user)
    messages.success(request, f"{membership.user} now has the role of {membership.role}.")
    return redirect("teams:team", membership.project_id)


@require_POST
def remove_member(request: SignedIn, pk: int) -> HttpResponse:
    membership = get_object_or_404(Membership.objects.visible_to(request.user), pk=pk)
    actions.remove_member(membership, by=request.user)
    if membership.user == request.user:
        return redirect("overview:home")
    return redirect("teams:team", membership.project_id)


@require_POST
def withdraw_invitation(request: SignedIn, pk: int) -> HttpResponse:
    invitation = get_object_or_404(ProjectInvitation.objects.visible_to(request.user), pk=pk)
    actions.withdraw_invitation(invitation, by=request.user)
    return redirect("teams:team", invitation.project_id)
