from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.accounts.requests import SignedIn
from projects.datasets.fixing import newest_version, record_of
from projects.datasets.models import Dataset
from projects.runs.pages import run_for, run_page
from projects.tallies.forms import whole_numbers
from projects.tallies.labels import actions, humans
from projects.tallies.labels.fixing import accept_fixes
from projects.tallies.labels.models import Kind, Labelling, Reply
from projects.tallies.labels.review import review_of
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

KEYS = tuple("1234567890")


class StartForm(forms.Form):
    kind = forms.ChoiceField(choices=Kind.choices)
    size = forms.IntegerField(required=False)


class ReplyForm(forms.Form):
    label = forms.CharField(required=False, strip=False)
    version = forms.IntegerField()


def _labelling_for(user: User, pk: int) -> Labelling:
    visible = Labelling.objects.visible_to(user).select_related("job", "run__split__dataset")
    return get_object_or_404(visible, pk=pk)


def start(request: SignedIn, pk: int) -> HttpResponse:
    run, form = run_for(request.user, pk), StartForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            labelling = actions.start_labelling(run, **form.cleaned_data, by=request.user)
            return redirect("tallies:next-question", labelling.pk)
    sizes = {str(kind): size for kind, size in actions.DEFAULT_SIZES.items()}
    sizes[form.data.get("kind", "")] = form.data.get("size", "")
    return run_page(request, run, "tallies/labels/start.html", form=form, sizes=sizes)


def next_question(request: SignedIn, pk: int) -> HttpResponse:
    labelling = _labelling_for(request.user, pk)
    if not labelling.done:
        template = "tallies/labels/preparing.html"
        return project_page(request, labelling.project, template, labelling=labelling)
    waiting = None if labelling.closed else actions.left_for(labelling, request.user).first()
    return redirect(waiting or labelling)


def question(request: SignedIn, pk: int, number: int) -> HttpResponse:
    labelling, form = _labelling_for(request.user, pk), ReplyForm(posted(request))
    question = get_object_or_404(labelling.questions, number=number)
    left = actions.left_for(labelling, request.user)
    if form.is_valid():
        with shown_on(form):
            actions.save_reply(question, **form.cleaned_data, by=request.user)
            return redirect(left.filter(number__gt=number).first() or left.first() or labelling)
    total, to_go = labelling.questions.count(), left.count()
    return project_page(
        request,
        labelling.project,
        "tallies/labels/question.html",
        labelling=labelling,
        question=question,
        reply=question.replies.filter(by=request.user).first(),
        form=form,
        buttons=keyed(labelling.classes),
        total=total,
        left=to_go,
        answered=total - to_go,
    )


def keyed(classes: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each class and its key. A class that is a digit has that digit. Too many are typed."""
    keys = classes if set(classes) <= set(KEYS) else KEYS
    return list(zip(classes, keys, strict=False)) if len(classes) <= len(KEYS) else []


def labelling(request: SignedIn, pk: int) -> HttpResponse:
    labelling = _labelling_for(request.user, pk)
    if not labelling.done:
        return redirect("tallies:next-question", pk)
    context: dict[str, object] = {
        "labelling": labelling,
        "total": labelling.questions.count(),
        "left": actions.left_for(labelling, request.user).count(),
    }
    if labelling.kind != Kind.HUMANS:
        template = "tallies/labels/review.html"
        newest = newest_version(labelling.run.split.dataset)
        context |= {"review": review_of(labelling), "newest": newest}
    elif labelling.closed:
        template, study = "tallies/labels/study.html", humans.study_of(labelling)
        goal = labelling.project.goal
        context |= {
            "study": study,
            "why_not": humans.why_not_a_reference(labelling, study),
            "adopted": goal and humans.adopted(labelling, goal),
        }
    else:
        template = "tallies/labels/study_open.html"
        counts = Reply.objects.filter(question__labelling=labelling).values("by__name", "by__email")
        context["people"] = counts.annotate(answered=Count("pk")).order_by("-answered")
    return project_page(request, labelling.project, template, **context)


@require_POST
def accept(request: SignedIn, pk: int) -> HttpResponse:
    labelling, ticked = _labelling_for(request.user, pk), whole_numbers(request.POST, "examples")
    if len(ticked) < len(request.POST.getlist("examples")):
        raise Refused("Examples are named by their numbers.")
    if not ticked:
        messages.warning(request, "Tick the fixes to accept first.")
        return redirect(labelling)
    dataset = accept_fixes(labelling, set(ticked), by=request.user)
    messages.success(request, f"{dataset.change} Your runs are being scored on “{dataset}”.")
    return redirect(labelling)


@require_POST
def close(request: SignedIn, pk: int) -> HttpResponse:
    labelling = _labelling_for(request.user, pk)
    humans.close_study(labelling, by=request.user)
    return redirect(labelling)


@require_POST
def adopt(request: SignedIn, pk: int) -> HttpResponse:
    labelling = _labelling_for(request.user, pk)
    humans.adopt_levels(labelling, by=request.user)
    messages.success(request, "The levels are in the goal, and your runs are diagnosed again.")
    return redirect("runs:goal", labelling.project_id)


def record(request: SignedIn, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)
    context = {"dataset": dataset, "fixes": record_of(dataset)}
    return project_page(request, dataset.project, "tallies/labels/record.html", **context)
