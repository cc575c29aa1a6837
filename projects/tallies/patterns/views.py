import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from diagnostics.errors import Refused
from diagnostics.metrics.catalogue import METRICS
from diagnostics.report import Report
from diagnostics.scoring import UNSEALED
from projects.accounts.requests import SignedIn
from projects.runs.actions import evaluation_of
from projects.runs.pages import run_for, run_page
from projects.runs.reports import report_for
from projects.runs.rows import unsealed
from projects.tallies.examples import examples_of
from projects.tallies.patterns import actions
from projects.tallies.patterns.forms import BrowseForm, query_for
from projects.web.refusals import shown_on

PAGE_SIZE = 24
MOST_CONFUSIONS = 8
MOST_COLUMNS = 20


def patterns(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    report = report_for(run, request.user)
    if report is None:
        return redirect(run)
    form = BrowseForm(request.GET, run.split)
    context: dict[str, object] = {
        "form": form,
        "slices": [(it, query_for(it.conditions)) for it in report.slices],
        "ceiling_title": next((METRICS[it.ceiling_metric].error_title for it in report.slices), ""),
        "confusions": _commonest_confusions(report),
    }
    if form.is_valid():
        with shown_on(form):
            selection = form.selection
            selected = actions.browse(run, selection)
            pages = Paginator(range(len(selected.ids)), PAGE_SIZE)
            page = pages.get_page(request.GET.get("page"))
            examples = actions.glances(run, selected.ids[list(page)])
            cells = [
                {it.column: it.text for it in example.values}
                | {it.column: it.text for it in example.passages}
                for example in examples
            ]
            shared = [
                it.name for it in run.split.dataset.columns if any(it.name in c for c in cells)
            ]
            columns = shared[:MOST_COLUMNS]
            context |= {
                "selected": selected,
                "rule": query_for(selection.conditions),
                "page": page,
                "columns": columns,
                "rows": [
                    (example, [own.get(name, "") for name in columns])
                    for example, own in zip(examples, cells, strict=True)
                ],
                "as_tiles": any(it.image or (it.passages and not it.is_tabular) for it in examples),
            }
    return run_page(request, run, "tallies/patterns/patterns.html", **context)


def _commonest_confusions(report: Report) -> list[tuple[int, str, str]]:
    if report.confusion is None:
        return []
    # Past a size, the matrix's last line stands for many classes.
    names, real = report.confusion.classes, {it.name for it in report.classes}
    cells = [
        (count, actual, predicted)
        for actual, counts in zip(names, report.confusion.counts, strict=True)
        for predicted, count in zip(names, counts, strict=True)
        if count and actual != predicted and {actual, predicted} <= real
    ]
    return sorted(cells, key=lambda cell: -cell[0])[:MOST_CONFUSIONS]


def row(request: SignedIn, pk: int, row: int) -> HttpResponse:
    run = run_for(request.user, pk)
    evaluation_of(run)
    if (
        row not in unsealed(run, run.split.load().ids_in(*UNSEALED))
        or row not in run.load_outputs().predictions.ids
    ):
        raise Http404
    (example,) = examples_of(run, np.array([row]))
    return run_page(request, run, "tallies/patterns/row.html", example=example)


@require_POST
def category(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    form = BrowseForm(request.GET, run.split)
    if not form.is_valid():
        raise Refused("That is not a filter on this run's columns.")
    made = actions.make_category(run, form.selection.conditions, by=request.user)
    messages.success(request, f"“{made}” is a category of this tally, counted over all errors.")
    return redirect(made.tally)
