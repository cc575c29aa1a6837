"""The course's side: its milestones, each one's teams, and the gradebook."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.courses.access import require_change, require_rank
from projects.courses.pages import course_for, course_page
from projects.reviews import gradebook as book
from projects.reviews import grading, peers, planning, reviewing
from projects.reviews.deadlines import dues_by_team
from projects.reviews.forms import MilestoneForm, PlanForm, RubricForm
from projects.reviews.models import Milestone, PeerReview, State
from projects.teams.models import Project, by_name
from projects.web.forms import posted
from projects.web.refusals import shown_on


def _milestone_for(request: SignedIn, pk: int) -> Milestone:
    milestone = get_object_or_404(Milestone.objects.visible_to(request.user), pk=pk)
    require_rank(request.user, milestone.course, "staff")
    return milestone


def plan(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "staff")
    form = PlanForm(posted(request), initial={"start": timezone.localdate(timezone=course.zone)})
    if form.is_valid():
        with shown_on(form):
            planning.start_plan(course, **form.cleaned_data, by=request.user)
            return redirect("reviews:plan", pk)
    milestones, out_of = list(course.milestones.all()), book.full_marks(course)
    teams = Project.objects.visible_to(request.user).filter(course=course)
    dues = dues_by_team(milestones, list(teams.values_list("id", flat=True))).values()
    rows = [
        {
            "milestone": milestone,
            "out_of": out_of.get(milestone.pk),
            "submitted": sum(own[at].work is not None for own in dues),
            "waiting": sum(own[at].state == State.WAITING for own in dues),
        }
        for at, milestone in enumerate(milestones)
    ]
    return course_page(request, course, "reviews/plan.html", form=form, rows=rows, teams=len(dues))


def new_milestone(request: SignedIn, pk: int) -> HttpResponse:
    return _edit(request, Milestone(course=course_for(request.user, pk)))


def edit_milestone(request: SignedIn, pk: int) -> HttpResponse:
    milestone = _milestone_for(request, pk)
    if "remove" in request.POST:
        planning.remove_milestone(milestone, by=request.user)
        return redirect("reviews:plan", milestone.course_id)
    return _edit(request, milestone)


def _edit(request: SignedIn, milestone: Milestone) -> HttpResponse:
    course = milestone.course
    require_change(request.user, course)
    criteria = milestone.criteria.all() if milestone.pk else ()
    lines = [{"id": it.pk, "title": it.title, "points": it.points} for it in criteria]
    with timezone.override(course.zone):
        form = MilestoneForm(posted(request), milestone)
        rubric = RubricForm(request.POST) if form.is_bound else RubricForm(initial=lines)
        if form.is_valid() and rubric.is_valid():
            with shown_on(form):
                kept = [line for row in rubric if (line := row.line())]
                planning.save_milestone(milestone, kept, by=request.user)
                return redirect("reviews:plan", course.pk)
    return course_page(request, course, "reviews/edit.html", form=form, rubric=rubric)


def milestone(request: SignedIn, pk: int) -> HttpResponse:
    milestone = _milestone_for(request, pk)
    visible = Project.objects.visible_to(request.user).filter(course=milestone.course)
    teams, criteria = by_name(visible), list(milestone.criteria.all())
    dues = dues_by_team([milestone], [team.pk for team in teams])
    grades = {grade.project_id: grade for grade in milestone.grades.filter(project__in=visible)}
    given = PeerReview.objects.filter(submission__milestone=milestone)
    reads = dict(given.values_list("project", "submission__project__name"))
    commented = set(given.filter(comments__isnull=False).values_list("project", flat=True))
    ready = [it for it in grades.values() if it.pending and not grading.unscored(it, criteria)]
    return course_page(
        request,
        milestone.course,
        "reviews/milestone.html",
        milestone=milestone,
        rows=[(it, dues[it.pk][0], grades.get(it.pk), reads.get(it.pk)) for it in teams],
        waiting=[due for (due,) in dues.values() if due.state == State.WAITING],
        ready=ready,
        submitted=sum(due.work is not None for (due,) in dues.values()),
        reads=reads,
        commented=commented,
        out_of=sum(line.points for line in criteria),
    )


@require_POST
def release_all(request: SignedIn, pk: int) -> HttpResponse:
    milestone = _milestone_for(request, pk)
    count = len(grading.release_all(milestone, by=request.user))
    messages.success(request, f"Released {count} grade{pluralize(count)}.")
    return redirect(milestone)


@require_POST
def assign_peers(request: SignedIn, pk: int) -> HttpResponse:
    milestone = _milestone_for(request, pk)
    if "end" in request.POST:
        peers.end_peer_review(milestone, by=request.user)
    else:
        count = len(peers.assign_peers(milestone, by=request.user))
        messages.success(request, f"Gave {count} team{pluralize(count)} a submission to review.")
    return redirect(milestone)


@require_POST
def forget_comment(request: SignedIn, pk: int, comment: int) -> HttpResponse:
    reviewing.forget_comment(course_for(request.user, pk), comment, by=request.user)
    return redirect("reviews:plan", pk)


def gradebook(request: SignedIn, pk: int, kind: str | None = None) -> HttpResponse:
    course = course_for(request.user, pk)
    if kind:
        return book.download(course, kind, by=request.user)
    grades = book.gradebook_of(course, by=request.user)
    return course_page(request, course, "reviews/gradebook.html", book=grades)
