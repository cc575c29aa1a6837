"""One team's work on one milestone. The team and the staff open the same page."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.courses.access import staff_role
from projects.courses.models import StaffRole
from projects.reviews import grading, planning, reviewing
from projects.reviews.changes import changes_between
from projects.reviews.deadlines import Due, HandIn, due_of
from projects.reviews.forms import ExtensionForm
from projects.reviews.freezing import freeze
from projects.reviews.models import Award, Criterion, Decision, Milestone, State, Submission
from projects.reviews.review_form import ReviewForm
from projects.reviews.submitting import likely_choice
from projects.reviews.views.team import team_and_milestone
from projects.teams.access import may, require, verdicts_withheld
from projects.teams.models import Project
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


def work(request: SignedIn, pk: int, milestone: int, version: int | None = None) -> HttpResponse:
    project, stage = team_and_milestone(request, pk, milestone)
    history = list(project.submissions.select_related("by"))
    versions = [it for it in history if it.milestone_id == stage.pk]
    if version is not None and not 1 <= version <= len(versions):
        raise Http404
    shown = versions[(version or len(versions)) - 1] if versions else None
    role, criteria = staff_role(request.user, stage.course), list(stage.criteria.all())
    extension = project.extensions.filter(milestone=stage).last()
    latest = HandIn.of(versions[-1]) if versions else None
    due = Due.of(stage, pk, extension.due if extension else None, latest, timezone.now())
    if request.method == "POST":
        require(request.user, project, "supervise")
    if role:
        grade = grading.grade_of(project, stage)
        form = ReviewForm(posted(request), grade, criteria, grading.students_graded(project, stage))
        if form.is_valid():
            with shown_on(form):
                messages.success(request, _review(request, form, project, stage, shown))
                return redirect("reviews:work", pk, milestone)
            grade = grading.grade_of(project, stage)
        theirs = None if role == StaffRole.INSTRUCTOR else Project.objects.visible_to(request.user)
        following, waiting = reviewing.next_to_review(theirs, project, stage.pk)
        side: dict[str, object] = {
            "form": form,
            "grade": grade,
            "log": list(grade.changes.select_related("by")) if grade.pk else [],
            "extension": extension,
            "following": following,
            "waiting": waiting,
            "saved_comments": list(stage.course.saved_comments.values_list("text", flat=True)),
            "is_instructor": role == StaffRole.INSTRUCTOR,
            "can_comment": not stage.course.archived,
        }
    else:
        side = _own_grade(request, project, stage, criteria)
    return project_page(
        request,
        project,
        "reviews/work.html",
        milestone=stage,
        due=due,
        out_of=sum(line.points for line in criteria),
        versions=versions,
        is_staff=role is not None,
        show_verdict=role is not None or not verdicts_withheld(project),
        **side,
        **(_submitted(shown, versions, history) if shown else _not_submitted(project, stage)),
    )


@transaction.atomic
def _review(
    request: SignedIn,
    form: ReviewForm,
    project: Project,
    stage: Milestone,
    shown: Submission | None,
) -> str:
    """Every button saves the draft. Returns what happened, in words."""
    action, message, user = request.POST.get("action"), form.cleaned_data["message"], request.user
    deciding = action in (State.APPROVED, State.CHANGES)
    kept, edition = "" if deciding else message, form.cleaned_data["edition"]
    grading.draft_grade(project, stage, form.marks(), message=kept, edition=edition, by=user)
    if action and deciding:
        if shown is None:
            raise Refused("The team has submitted nothing to decide on.")
        reviewing.decide(shown, State(action), message, by=user)
        return f"{project}: {State(action).label}."
    if action == "release":
        grading.release_grade(project, stage, by=user)
        return f"The grade is released to {project}."
    return "The draft is saved. The team cannot see it."


def _own_grade(
    request: SignedIn, project: Project, stage: Milestone, criteria: list[Criterion]
) -> dict[str, object]:
    own = Award.objects.filter(milestone=stage, enrolment__user=request.user)
    award = own.filter(grade__project=project).select_related("grade").first()
    marks = award.grade.released if award else None
    return {
        "award": award,
        "rubric": [(line, marks.scores.get(line.pk) if marks else None) for line in criteria],
        "adjustment": marks.adjustments.get(award.enrolment_id) if award and marks else None,
        "can_comment": may(request.user, project, "review"),
    }


def _submitted(
    shown: Submission, versions: list[Submission], history: list[Submission]
) -> dict[str, object]:
    earlier = versions[: shown.version - 1] or history[: history.index(shown)]
    before = earlier[-1] if earlier else None
    # What was said of the version before is what this one answers.
    recent = {it.pk: it for it in [*versions[: shown.version - 1][-1:], shown]}
    decided = Decision.objects.filter(submission__in=list(recent)).select_related("by")
    decisions = list(decided.order_by("-id"))
    for decision in decisions:
        decision.submission = recent[decision.submission_id]
    return {
        "submission": shown,
        "snapshot": shown.snapshot,
        "before": before,
        "changes": changes_between(before, shown) if before else [],
        "decisions": decisions,
        "threads": reviewing.threads_by_part(shown.comments.select_related("by")),
    }


def _not_submitted(project: Project, stage: Milestone) -> dict[str, object]:
    run, tally = likely_choice(project) if stage.asks_run else (None, None)
    return {"checklist": freeze(project, stage, run, tally).checklist}


@require_POST
def extend(request: SignedIn, pk: int, milestone: int) -> HttpResponse:
    project, stage = team_and_milestone(request, pk, milestone)
    require(request.user, project, "supervise")
    form = ExtensionForm(request.POST)
    with timezone.override(stage.course.zone):
        if not form.is_valid():
            raise Refused(" ".join(str(errors[0]) for errors in form.errors.values()))
    due = None if "withdraw" in request.POST else form.cleaned_data["due"]
    planning.extend(stage, project, due, reason=form.cleaned_data["reason"], by=request.user)
    messages.success(request, f"For {project}, it is now due {due_of(project, stage).when}.")
    return redirect("reviews:work", pk, milestone)
