from django.contrib import messages
from django.db.models import Count, F
from django.db.models.functions import Greatest
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.courses.access import enrolment_of, require_change
from projects.courses.pages import course_for, course_page
from projects.datasets.models import Split
from projects.jobs.models import Job
from projects.semester import looks, sharing
from projects.semester.forms import GrantForm, LooksForm, PublishForm
from projects.semester.leaderboard import leaderboard
from projects.semester.models import LookGrant
from projects.teams.models import Project, by_name
from projects.web.forms import posted
from projects.web.refusals import shown_on


def task(request: SignedIn, pk: int, task: int | None = None) -> HttpResponse:
    """The newest shared task, unless another is named."""
    course = course_for(request.user, pk)
    shown = get_object_or_404(course.tasks, pk=task) if task else course.tasks.first()
    if shown is None:
        return course_page(request, course, "semester/task.html")
    form = LooksForm(posted(request), initial={"looks": shown.looks})
    if "close" in request.POST:
        sharing.close_task(shown, by=request.user)
        return redirect("semester:task", pk)
    if form.is_valid():
        sharing.set_looks(shown, form.cleaned_data["looks"], by=request.user)
        messages.success(request, "The number of looks is saved.")
        return redirect("semester:task", pk)
    visible = Project.objects.visible_to(request.user).filter(course=course)
    places = leaderboard(shown)
    return course_page(
        request,
        course,
        "semester/task.html",
        task=shown,
        others=course.tasks.exclude(pk=shown.pk),
        job=Job.objects.visible_to(request.user).filter(pk=shown.job_id or 0).first(),
        form=form,
        places=[place for place in places if place.look],
        unscored=by_name(place.team for place in places if not place.look),
        leaders=[place.team for place in places if place.tier == 1],
        enrolment=enrolment_of(request.user, course),
        visible=by_name(
            visible.annotate(left=Greatest(F("test_looks_allowed") - Count("test_looks"), 0))
        ),
        grants=LookGrant.objects.filter(project__in=visible).select_related("project", "by"),
    )


def choose_task(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk)
    require_change(request.user, course)
    splits = sharing.shareable_splits(request.user)
    return course_page(request, course, "semester/task_choose.html", splits=splits)


def publish_task(request: SignedIn, pk: int, split: int) -> HttpResponse:
    course = course_for(request.user, pk)
    require_change(request.user, course)
    source = get_object_or_404(Split.objects.visible_to(request.user), pk=split)
    form = PublishForm(posted(request), source)
    if form.is_valid():
        with shown_on(form):
            sharing.publish_task(course, source, **form.cleaned_data, by=request.user)
            return redirect("semester:task", pk)
    context = {"form": form, "split": source, "goal": sharing.goal_on(source)}
    return course_page(request, course, "semester/task_publish.html", **context)


@require_POST
def grant_look(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "staff")
    form = GrantForm(request.POST, Project.objects.visible_to(request.user).filter(course=course))
    if form.has_error("team", "invalid_choice"):
        raise Http404
    if not form.is_valid():
        raise Refused("Choose one of the teams that you review, and say why it gets another look.")
    project = form.cleaned_data["team"]
    looks.grant_look(project, form.cleaned_data["reason"], by=request.user)
    messages.success(request, f"{project} has one more look at its test set.")
    back = request.POST.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(back, {request.get_host()})
    return redirect(back) if is_ours and back.startswith("/") else redirect("semester:task", pk)
