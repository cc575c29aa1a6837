"""Starting a run, and reading it."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from diagnostics.analyses.plans import turned
from diagnostics.knobs import MODELS, knobs_for, parse_knob
from diagnostics.pretrained.choice import PRETRAINED
from diagnostics.recipe import Recipe
from projects.accounts.requests import SignedIn
from projects.datasets.current import current_split
from projects.datasets.models import Split
from projects.runs import actions, comparing, remedies, trials
from projects.runs.final_test import final_test
from projects.runs.forms import RunForm
from projects.runs.goals import unfinished_rescoring
from projects.runs.models import Run
from projects.runs.pages import run_for, run_numbered, run_page
from projects.runs.reports import outcome_for, report_for
from projects.runs.rows import curves_of
from projects.runs.synthesis.forms import from_link
from projects.teams.access import require
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


@require_POST
def train_baseline(request: SignedIn, pk: int) -> HttpResponse:
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    return redirect(actions.start_baseline(split, by=request.user))


@require_POST
def apply_remedy(request: SignedIn, pk: int) -> HttpResponse:
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    remedy = remedies.decode(request.POST.get("remedy", ""))
    done, where = remedies.apply(split, remedy, by=request.user)
    messages.success(request, done)
    return redirect(where)


def new_run(request: SignedIn, pk: int) -> HttpResponse:
    """`?like=` starts from one of the project's runs. `_starting_point` has the rest."""
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    require(request.user, split.project, "edit")
    parent = run_numbered(split.project, like) if (like := request.GET.get("like")) else None
    if split.dataset.private and not parent:
        return redirect("runs:send-results", split.project_id)
    if parent and parent.recipe.claims:
        return redirect(reverse("runs:send", args=[split.pk], query={"like": parent.number}))
    start = _starting_point(request, split, parent)
    if (asked := request.GET.get("synthesis")) is not None:
        start = replace(start, recipe=replace(start.recipe, synthesis=from_link(asked)))
    form = RunForm(posted(request), split, start.recipe, start.hypothesis)
    if form.is_valid():
        with shown_on(form):
            hypothesis = form.cleaned_data["hypothesis"]
            run = actions.start_run(
                split,
                form.recipe(),
                hypothesis=hypothesis,
                parent=parent,
                gap=start.gap,
                by=request.user,
            )
            return redirect(run)
    opened = Run(split=split, stored_recipe=vars(start.recipe))
    return project_page(
        request,
        split.project,
        "runs/new.html",
        form=form,
        split=split,
        parent=parent,
        changes=comparing.differences(parent, opened) if parent else [],
        families=[family for family in MODELS.values() if split.target.task in family.tasks],
        family=MODELS[start.recipe.model],
    )


def _starting_point(request: SignedIn, split: Split, parent: Run | None) -> trials.Trial:
    """`?advice=` tries the parent's advice, `?model=` picks a family, `?knob=&value=` sets one.

    `?features=` carries the tick for pretrained features from one family's form to another's.
    """
    asked = request.GET
    if parent and (place := asked.get("advice", "")[:3]).isdecimal():
        return trials.advised_trial(parent, int(place), request.user)
    recipe = parent.recipe if parent else Recipe(curve=True)
    if "knob" not in asked:
        recipe = replace(recipe, drop=tuple(dict.fromkeys([*recipe.drop, *split.left_out])))
    if (model := asked.get("model")) in MODELS and model != recipe.model:
        recipe = replace(recipe, model=model, params={})
    if "features" in asked:
        recipe = replace(recipe, features=PRETRAINED if asked["features"] else None)
    for knob in knobs_for(recipe.model, split.target.task):
        if knob.name == asked.get("knob"):
            recipe = turned(recipe, knob.name, parse_knob(knob, asked.get("value", "")))
    return trials.Trial("", recipe)


def run(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    report = report_for(run, request.user)
    if report is None:
        return run_page(request, run, "runs/detail.html")
    final = final_test(run)
    return run_page(
        request,
        run,
        "runs/detail.html",
        outcome=outcome_for(run, request.user),
        offers=trials.offers(report, run.recipe),
        stages=[final.stage if final and it.number == 3 else it for it in report.stages],
        faults=[it for it in report.findings if it.severity == "fault"],
        lesser_findings=[it for it in report.findings if it.severity != "fault"],
        final=final,
        looks_left=actions.looks_left(run.project),
        rescoring=unfinished_rescoring(run.project),
        split=current_split(run.project),
        carried=run.carried.select_related("split").first(),
    )


def scores(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    curves = curves_of(run, request.GET.get("positive")) if run.evaluation else None
    return run_page(request, run, "runs/scores.html", curves=curves)


@require_POST
def reveal_test_score(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    actions.reveal_test_score(run, by=request.user)
    return redirect(f"{run.get_absolute_url()}#test")
