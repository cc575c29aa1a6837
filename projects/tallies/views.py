from typing import Any

from django.contrib import messages
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from diagnostics.charts.tally import ranked_categories
from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.runs.models import Run
from projects.runs.private.showing import has_images
from projects.tallies import sampling
from projects.tallies.answer import answer_of
from projects.tallies.forms import DivideForm, ExtendForm, ImportForm, StartForm
from projects.tallies.importing import import_sheet
from projects.tallies.later import aftermath, since_drawn
from projects.tallies.models import Item, Mark, Tally
from projects.tallies.pages import tally_for
from projects.tallies.shares import Share
from projects.tallies.sheets import own_sheet, team_sheet
from projects.tallies.votes import Votes
from projects.teams.pages import project_for, project_page
from projects.web.charts import chart_response
from projects.web.forms import posted
from projects.web.refusals import shown_on
from projects.web.spreadsheets import spreadsheet_response


def tallies(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    listed = project.tallies.select_related("run", "by").annotate(
        drawn=_counted(Item.objects.filter(tally=OuterRef("pk")), "pk"),
        reviewed=_counted(Mark.objects.filter(item__tally=OuterRef("pk")), "item"),
    )
    return project_page(
        request,
        project,
        "tallies/list.html",
        tallies=listed.order_by("-number"),
        run=project.runs.filter(evaluation__isnull=False).first(),
    )


def _counted(rows: QuerySet[Any], field: str) -> Subquery:
    """For each tally apart: one join of them all would sort every mark with its tally's columns."""
    count = Func(field, template="COUNT(DISTINCT %(expressions)s)", output_field=IntegerField())
    return Subquery(rows.order_by().values(count=count))


def start(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    form = StartForm(posted(request), run.split.target, request.GET.get("label", ""))
    if form.is_valid():
        with shown_on(form):
            size, names = form.cleaned_data["size"], form.cleaned_data["categories"].splitlines()
            label = form.cleaned_data.get("label", "")
            tally = sampling.start_tally(
                run, size=size, categories=names, label=label, by=request.user
            )
            return redirect("tallies:example", tally.pk, 1)
    return project_page(request, run.project, "tallies/start.html", run=run, form=form)


def tally(request: SignedIn, pk: int) -> HttpResponse:
    tally, user = tally_for(request.user, pk), request.user
    divide_form = DivideForm(request.POST if "overlap" in request.POST else None, tally)
    if divide_form.is_valid():
        with shown_on(divide_form):
            chosen = divide_form.cleaned_data
            sampling.divide(tally, list(chosen["reviewers"]), chosen["overlap"] / 100, by=user)
            return redirect(tally)
    import_form = ImportForm(
        request.POST if "import" in request.POST else None, request.FILES or None
    )
    if import_form.is_valid():
        with shown_on(import_form):
            _import(request, tally, import_form)
            return redirect(tally)
    votes = Votes.of(tally)
    later = tally.project.runs.filter(number__gt=tally.run.number, evaluation__isnull=False)
    return project_page(
        request,
        tally.project,
        "tallies/detail.html",
        tally=tally,
        answer=answer_of(tally, votes),
        share=Share.of(tally, votes.scheme, user),
        has_images=has_images(tally.run),
        later=later[:10],
        outdated=since_drawn(tally),
        divide_form=divide_form,
        import_form=import_form,
    )


def _import(request: SignedIn, tally: Tally, form: ImportForm) -> None:
    read = import_sheet(tally, form.cleaned_data["file"], by=request.user)
    news = f"The sheet held {read.marks} mark{pluralize(read.marks)} of yours."
    if read.new_categories:
        news += f" New categories: {', '.join(read.new_categories)}."
    if read.left_out:
        news += f" Left out, because they hold words and no ticks: {', '.join(read.left_out)}."
    if read.others:
        news += f" {read.others} of its lines show other people's marks, and were left alone."
    messages.success(request, news)


@require_POST
def extend(request: SignedIn, pk: int) -> HttpResponse:
    tally, form = tally_for(request.user, pk), ExtendForm(request.POST)
    if not form.is_valid():
        raise Refused("Say how many more examples to draw, as a whole number.")
    items = sampling.extend_tally(tally, **form.cleaned_data, by=request.user)
    messages.success(request, f"{len(items)} more example{pluralize(len(items))} drawn.")
    return redirect(tally)


def chart(request: SignedIn, pk: int) -> HttpResponse:
    answer = answer_of(tally_for(request.user, pk))
    return chart_response(request, ranked_categories(answer.ceilings, answer.dev.metric.name))


def sheet(request: SignedIn, pk: int, kind: str) -> HttpResponse:
    tally, own, user = tally_for(request.user, pk), "own" in request.GET, request.user
    heads, rows = own_sheet(tally, user) if own else team_sheet(tally, user)
    return spreadsheet_response(f"tally-{tally.number}{'-own' * own}", kind, heads, rows)


def later_run(request: SignedIn, pk: int, number: int) -> HttpResponse:
    tally = tally_for(request.user, pk)
    run = get_object_or_404(tally.project.runs, number=number)
    context = {"tally": tally, "run": run, "after": aftermath(tally, run)}
    return project_page(request, tally.project, "tallies/later.html", **context)
