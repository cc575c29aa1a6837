"""The page on which teammates label a sample. It hides the prediction, which would sway them."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseNotAllowed
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from diagnostics.errors import Refused
from diagnostics.target import Target
from projects.accounts.requests import SignedIn
from projects.tallies.labels.views import keyed
from projects.teams.pages import project_page
from serving.traffic import actions
from serving.traffic.drift import watch_of
from serving.traffic.models import Draw


def label(request: SignedIn, pk: int, row_id: int | None = None) -> HttpResponse:
    visible = Draw.objects.visible_to(request.user)
    draw = get_object_or_404(visible.select_related("version__deployment", "version__run"), pk=pk)
    actions.require_team(request.user, draw.project)
    version, rows = draw.version, actions.rows_of(draw)
    back = f"{reverse('traffic:live', args=[version.deployment_id])}?version={version.number}#error"
    waiting = list(rows.filter(label=None).values_list("id", flat=True))
    if row_id is None:
        if not waiting:
            messages.success(request, f"{draw} has no row left to label.")
            return redirect(back)
        if request.method == "POST":
            return HttpResponseNotAllowed(["GET"])
        row_id = actions.in_turn(waiting, request.user)[0]
    row = get_object_or_404(rows, pk=row_id)
    target, problem = version.run.split.target, ""
    if request.method == "POST":
        try:
            actions.label_row(row, _posted(request, target), by=request.user)
            return redirect(draw)
        except Refused as refusal:
            problem = refusal.message
    mine = rows.filter(labelled_by=request.user, dataset=None).order_by("-labelled")
    earlier = mine.filter(labelled__lt=row.labelled) if row.labelled else mine
    return project_page(
        request,
        draw.project,
        "traffic/label.html",
        draw=draw,
        row=row,
        cells=[(column, row.cells[column.name]) for column in watch_of(version.run).reader.inputs],
        target=target,
        buttons=[] if target.labels else keyed(target.classes),
        marks=[
            (it, isinstance(row.truth, dict) and row.truth.get(it.column)) for it in target.labels
        ],
        done=rows.exclude(label=None).count(),
        left=len(waiting),
        previous=earlier.values_list("id", flat=True).first(),
        back=back,
        problem=problem,
    )


def _posted(request: SignedIn, target: Target) -> object:
    if "unsure" in request.POST:
        return None
    if target.labels:
        ticked = request.POST.getlist("ticks")
        return {it.column: it.classes[it.column in ticked] for it in target.labels}
    return request.POST.get("label", "")
