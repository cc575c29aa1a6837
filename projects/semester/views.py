from datetime import timedelta

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.courses.access import enrolment_of, require_change, staff_role
from projects.courses.actions import require_instructor_account
from projects.courses.models import Course, Staff
from projects.courses.pages import course_for, course_page
from projects.semester import staffing, teaming
from projects.semester.copying import copy_course
from projects.semester.forms import CopyForm, OwnTeamsForm, StaffForm, TeamNameForm
from projects.teams.models import Project, by_name
from projects.web.forms import posted
from projects.web.refusals import shown_on


def teams(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk)
    form, is_staff = TeamNameForm(posted(request)), staff_role(request.user, course) is not None
    if form.is_valid():
        with shown_on(form):
            make = teaming.add_team if is_staff else teaming.start_team
            make(course, form.cleaned_data["name"], by=request.user)
            return redirect("semester:teams", pk)
    enrolment, listed = enrolment_of(request.user, course), teaming.teams_of(course)
    if is_staff:
        listed = listed.filter(pk__in=Project.objects.visible_to(request.user))
    may_choose = enrolment and course.students_form_teams and not course.archived
    own = enrolment.team if enrolment else None
    return course_page(
        request,
        course,
        "semester/teams.html",
        form=form,
        teams=[(team, teaming.why_closed(course, team.students)) for team in by_name(listed)],  # type: ignore[attr-defined]
        unplaced=course.enrolments.filter(dropped=False, team=None),
        own=own,
        may_join=may_choose and own is None,
        may_leave=may_choose
        and own
        and enrolment
        and enrolment.chose_team
        and not teaming.has_work(own),
    )


@require_POST
def join_team(request: SignedIn, pk: int, team: int) -> HttpResponse:
    course = course_for(request.user, pk)
    teaming.join_team(course, get_object_or_404(course.projects, pk=team), by=request.user)
    return redirect("semester:teams", pk)


@require_POST
def leave_team(request: SignedIn, pk: int) -> HttpResponse:
    teaming.leave_team(course_for(request.user, pk), by=request.user)
    return redirect("semester:teams", pk)


@require_POST
def remove_team(request: SignedIn, pk: int, team: int) -> HttpResponse:
    course = course_for(request.user, pk)
    teaming.remove_team(get_object_or_404(course.projects, pk=team), course, by=request.user)
    return redirect("semester:teams", pk)


def staff(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "staff")
    if withdrawn := request.POST.get("withdraw"):
        staffing.withdraw_staff_invitation(course, withdrawn, by=request.user)
        return redirect("semester:staff", pk)
    form = StaffForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            added = staffing.add_staff(course, **form.cleaned_data, by=request.user)
            if isinstance(added, Staff):
                return redirect("semester:staff", pk)
            how = "by mail" if added.mailed else "with the link below, for you to send"
            messages.success(request, f"{added.email} is invited {how}.")
            return redirect("semester:links", pk)
    posts = course.staff.select_related("user").prefetch_related("teams")
    return course_page(
        request,
        course,
        "semester/staff.html",
        form=form,
        posts=[(post, by_name(post.teams.all())) for post in posts],
        invited=course.invitations.filter(enrolment=None),
    )


def staff_member(request: SignedIn, pk: int) -> HttpResponse:
    visible = Staff.objects.filter(course__in=Course.objects.visible_to(request.user))
    post = get_object_or_404(visible.select_related("course", "user"), pk=pk)
    require_change(request.user, post.course)
    form = OwnTeamsForm(posted(request), post.course, [team.pk for team in post.teams.all()])
    if "remove" in request.POST:
        staffing.remove_staff(post, by=request.user)
        if post.user == request.user:
            return redirect("overview:home")
    elif form.is_valid():
        staffing.give_teams(post, form.cleaned_data["teams"], by=request.user)
    else:
        return course_page(request, post.course, "semester/staff_member.html", post=post, form=form)
    return redirect("semester:staff", post.course_id)


def copy(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "instructor")
    require_instructor_account(request.user)
    form = CopyForm(posted(request), initial={"name": course.name})
    if form.is_valid():
        sent = form.cleaned_data
        shift = timedelta(weeks=sent["weeks"])
        return redirect(
            copy_course(course, sent["name"], shift=shift, archive=sent["archive"], by=request.user)
        )
    return course_page(request, course, "semester/copy.html", form=form)
