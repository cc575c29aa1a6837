"""A team's side: what is due, and handing it in."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from projects.accounts.requests import SignedIn
from projects.reviews import submitting
from projects.reviews.agenda import agenda_of
from projects.reviews.deadlines import due_of
from projects.reviews.forms import SubmissionForm
from projects.reviews.freezing import freeze
from projects.reviews.models import Milestone, Submission
from projects.teams.access import require, verdicts_withheld
from projects.teams.models import Project
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

PREVIEWED = ("run", "tally", "reasoning", "next_step")


def team_and_milestone(request: SignedIn, pk: int, milestone: int) -> tuple[Project, Milestone]:
    visible = Project.objects.visible_to(request.user).select_related("course")
    project = get_object_or_404(visible, pk=pk)
    if project.course is None:
        raise Http404
    return project, get_object_or_404(project.course.milestones, pk=milestone)


def milestones(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    if project.course is None:
        raise Http404
    agenda = agenda_of(project, request.user)
    return project_page(request, project, "reviews/team.html", agenda=agenda)


def submit(request: SignedIn, pk: int, milestone: int) -> HttpResponse:
    project, stage = team_and_milestone(request, pk, milestone)
    require(request.user, project, "edit")
    last = project.submissions.filter(milestone=stage).last()
    start = _starting_point(project, stage, last)
    form = SubmissionForm(posted(request), project, stage, start)
    if "check" in request.POST:
        form.full_clean()
        start = replace(start, **{k: v for k, v in form.cleaned_data.items() if k in PREVIEWED})
    elif form.is_valid():
        with shown_on(form):
            made = submitting.submit(project, stage, form.work(), by=request.user)
            messages.success(request, f"Version {made.version} is submitted.")
            return redirect("reviews:work", pk, milestone)
    return project_page(
        request,
        project,
        "reviews/submit.html",
        form=form,
        milestone=stage,
        due=due_of(project, stage),
        last=last,
        decision=last and last.decisions.last(),
        preview=start,
        checklist=freeze(project, stage, start.run, start.tally).checklist,
        withheld=verdicts_withheld(project),
    )


def _starting_point(
    project: Project, milestone: Milestone, last: Submission | None
) -> submitting.Work:
    run, tally = submitting.likely_choice(project) if milestone.asks_run else (None, None)
    if last is None:
        return submitting.Work("", "", run, tally)
    frozen = last.snapshot
    if run and frozen.run:
        run = submitting.runs_to_submit(project).filter(pk=frozen.run.id).first() or run
    return submitting.Work(
        last.reasoning, last.next_step, run, tally, last.diagnosis, last.aim, frozen.approach
    )
