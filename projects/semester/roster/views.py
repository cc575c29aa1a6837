from collections.abc import Sized

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.courses.access import require_change, require_rank
from projects.courses.models import Course, Enrolment
from projects.courses.pages import course_for, course_page
from projects.semester import inviting, teaming
from projects.semester.forms import MoveForm, RosterForm, pack_roster, unpack_roster
from projects.semester.roster import actions
from projects.semester.roster.planning import plan_import
from projects.semester.roster.reading import read_roster
from projects.web.forms import posted
from projects.web.refusals import shown_on
from projects.web.spreadsheets import spreadsheet_response


def roster(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "staff")
    form = RosterForm(posted(request), request.FILES or None)
    if form.is_bound:
        require_change(request.user, course)
    if form.is_valid():
        with shown_on(form):
            read = read_roster(form.cleaned_data["file"])
            return course_page(
                request,
                course,
                "semester/roster_preview.html",
                roster=read,
                plan=plan_import(course, read),
                packed=pack_roster(read, course),
                by_mail=settings.MAIL_CONFIGURED,
            )
    listed = course.enrolments.select_related("team", "user", "invitation")
    if own_teams := list(course.projects.filter(assistants__user=request.user)):
        listed = listed.filter(team__in=own_teams)
    students = [student for student in listed if not student.dropped]
    return course_page(
        request,
        course,
        "semester/roster.html",
        form=form,
        students=students,
        dropped=[student for student in listed if student.dropped],
        waiting=sum(not student.joined for student in students),
    )


@require_POST
def import_roster(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "instructor")
    read = unpack_roster(request.POST.get("roster", ""), course)
    choices = actions.Choices(set(request.POST.getlist("drop")), set(request.POST.getlist("move")))
    done = actions.import_roster(course, read, choices, by=request.user)
    counts: dict[str, Sized] = {
        "added": done.added,
        "restored": done.restored,
        "updated": done.updated,
        "put in a team": done.placed,
        "moved": done.movable,
        "dropped": done.absent,
    }
    told = ", ".join(f"{len(who):,} {what}" for what, who in counts.items() if who)
    messages.success(request, f"The roster is imported: {told or 'nothing changed'}.")
    return redirect("semester:roster", pk)


def student(request: SignedIn, pk: int) -> HttpResponse:
    visible = Enrolment.objects.filter(course__in=Course.objects.visible_to(request.user))
    student = get_object_or_404(visible.select_related("course", "user", "invitation"), pk=pk)
    require_rank(request.user, student.course, "instructor")
    form = MoveForm(posted(request), student.course, student.team_id)
    if "drop" in request.POST:
        actions.drop_student(student, by=request.user)
    elif "restore" in request.POST:
        actions.restore_student(student, by=request.user)
    elif "afresh" in request.POST:
        inviting.invite_afresh(student, by=request.user)
    elif form.is_valid():
        teaming.move_student(student, form.cleaned_data["team"], by=request.user)
    else:
        context = {"student": student, "form": form}
        return course_page(request, student.course, "semester/student.html", **context)
    messages.success(request, f"The change to {student} is saved.")
    return redirect("semester:roster", student.course_id)


@never_cache
def links(request: SignedIn, pk: int) -> HttpResponse:
    """For instructors alone, since a link may be one that makes an instructor."""
    course = course_for(request.user, pk, "instructor")
    if request.method == "POST":
        emails, by_hand = request.POST.getlist("email"), "by_hand" in request.POST
        count = inviting.renew_links(course, emails, by_hand=by_hand, by=request.user)
        messages.success(request, f"{count:,} link{pluralize(count)} renewed.")
        return redirect("semester:links", pk)
    invitations = list(course.invitations.select_related("enrolment"))
    # The staff's come first: whoever has just added an assistant is sent here for that link.
    invitations.sort(key=lambda it: (it.enrolment is not None, it.known_name))
    return course_page(
        request,
        course,
        "semester/links.html",
        invitations=invitations,
        stranded=[invitation.email for invitation in invitations if invitation.stranded],
        to_hand_out=sum(bool(invitation.link) for invitation in invitations),
        by_mail=settings.MAIL_CONFIGURED,
    )


@never_cache
def links_csv(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "instructor")
    invitations = course.invitations.select_related("enrolment")
    rows = [(it.email, it.known_name, it.role, link) for it in invitations if (link := it.link)]
    return spreadsheet_response("invitations", "csv", ("email", "name", "role", "link"), rows)
