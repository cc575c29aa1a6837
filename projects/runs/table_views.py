from dataclasses import replace
from typing import get_args

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from diagnostics.knobs import MODELS
from diagnostics.report import Verdict
from projects.accounts.requests import SignedIn
from projects.datasets.current import current_split
from projects.runs import actions, comparing
from projects.runs.goals import unfinished_rescoring
from projects.runs.models import Run
from projects.runs.pages import run_for, run_numbered
from projects.runs.serializers import NOTE_LENGTH, filter_from
from projects.runs.table import HEADS, runs_in_table, spreadsheet_rows
from projects.teams.pages import project_for, project_page
from projects.web.spreadsheets import spreadsheet_response

RUNS_PER_PAGE = 15
EXAMPLES_PER_PAGE = 10
_NOT_SHOWN = (
    *("created", "hypothesis", "outputs_file", "predictor", "evaluation__created"),
    *(f"job__{name}" for name in ("created", "started", "heartbeat", "ended")),
)


class NoteForm(forms.Form):
    note = forms.CharField(max_length=NOTE_LENGTH, required=False)


def runs(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    wanted, split = filter_from(request.GET), current_split(project)
    dev_sets = list(project.splits.values_list("pk", "number"))
    if wanted.split is None and dev_sets:
        wanted = replace(wanted, split=split.pk if split else dev_sets[0][0])
    listed = runs_in_table(project, wanted, request.user)
    left_behind = []
    if len(dev_sets) > 1:
        left_behind = list(project.runs.exclude(why_not_carried="").values_list("split", flat=True))
    # Only ids are sorted and counted. Whole rows are read for the one page that is shown.
    page = Paginator(listed.values_list("pk", flat=True), RUNS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    shown = listed.filter(pk__in=list(page)).defer(*_NOT_SHOWN)
    return project_page(
        request,
        project,
        "runs/list.html",
        page=page,
        runs=list(shown),
        split=split,
        wanted=wanted,
        filtered=any((wanted.model, wanted.verdict, wanted.starred, wanted.words)),
        dev_sets=dev_sets,
        left_behind=left_behind,
        rescoring=unfinished_rescoring(project),
        families=MODELS.values(),
        verdicts=get_args(Verdict),
    )


def export(request: SignedIn, pk: int, kind: str) -> HttpResponse:
    project = project_for(request.user, pk)
    listed = runs_in_table(project, filter_from(request.GET), request.user)
    rows = spreadsheet_rows(listed, request.user)
    return spreadsheet_response(f"{project.name} runs", kind, HEADS, rows)


@require_POST
def star(request: SignedIn, pk: int) -> HttpResponse:
    """From the table, whose filters come back in the query string."""
    project = project_for(request.user, pk)
    starred = "star" in request.POST
    run = run_numbered(project, request.POST.get("star" if starred else "unstar", ""))
    actions.annotate_run(run, starred=starred, by=request.user)
    return redirect(f"{reverse('runs:list', args=[pk])}?{request.GET.urlencode()}#run-{run.number}")


@require_POST
def annotate(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    if "starred" in request.POST:
        actions.annotate_run(run, starred=request.POST["starred"] == "yes", by=request.user)
        return redirect(run)
    form = NoteForm(request.POST)
    if not form.is_valid():
        raise Refused(f"A note is plain text of at most {NOTE_LENGTH:,} characters.")
    actions.annotate_run(run, note=form.cleaned_data["note"], by=request.user)
    return redirect(run)


def compare(request: SignedIn, pk: int) -> HttpResponse:
    """`?first=` and `?second=` are run numbers."""
    project = project_for(request.user, pk)
    scored = project.runs.filter(evaluation__isnull=False).values_list("number", "stored_recipe")
    choices = [(number, Run(stored_recipe=recipe).model_title) for number, recipe in scored]
    if len(choices) < 2:
        return project_page(request, project, "runs/compare.html")
    second = run_numbered(project, request.GET.get("second") or str(choices[0][0]))
    others = Run.objects.filter(split=second.split, evaluation__isnull=False).exclude(pk=second.pk)
    usual = second.parent or others.best_first().first()
    fallback = usual.number if usual else next(it for it, _ in choices if it != second.number)
    first = run_numbered(project, request.GET.get("first") or str(fallback))
    context: dict[str, object] = {
        "choices": choices,
        "first": first,
        "second": second,
        "differences": comparing.differences(first, second),
    }
    try:
        context["comparison"] = tested = comparing.paired_test(first, second)
    except Refused as refusal:
        return project_page(request, project, "runs/compare.html", refusal=refusal, **context)
    show = "broken" if request.GET.get("show") == "broken" else "fixed"
    page = Paginator(getattr(tested, show), EXAMPLES_PER_PAGE).get_page(request.GET.get("page"))
    rows = comparing.changed_rows(first, second, list(page))
    columns = [name for name, _ in rows[0].cells] if rows else []
    return project_page(
        request,
        project,
        "runs/compare.html",
        show=show,
        page=page,
        rows=rows,
        columns=columns,
        **context,
    )
