from dataclasses import replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from diagnostics.charts.curve import learning_curve
from diagnostics.charts.ladder import ladder
from diagnostics.charts.mistakes import confusion_matrix, residual_plot
from diagnostics.knobs import MODELS
from diagnostics.recipe import Recipe
from projects.accounts.requests import SignedIn
from projects.datasets.current import current_split
from projects.datasets.models import Split
from projects.runs import actions, remedies
from projects.runs.forms import RunForm
from projects.runs.models import Run, TestLook
from projects.teams.access import require
from projects.teams.pages import project_for, project_page
from projects.web.charts import chart_response
from projects.web.forms import posted
from projects.web.refusals import shown_on

RUNS_PER_PAGE = 100


def runs(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    listed = Run.objects.filter(project=project).listed()
    page = Paginator(listed, RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return project_page(request, project, "runs/list.html", page=page, split=current_split(project))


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
    """`?like=` starts from one of the project's runs, and `?model=` picks the family."""
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    require(request.user, split.project, "edit")
    start = Recipe(drop=tuple(split.left_out), curve=True)
    if (like := request.GET.get("like", "")).isdecimal():
        start = get_object_or_404(split.project.runs, number=like).recipe
    if (model := request.GET.get("model")) in MODELS and model != start.model:
        start = replace(start, model=model, params={})
    form = RunForm(posted(request), split, start)
    if form.is_valid():
        with shown_on(form):
            hypothesis = form.cleaned_data["hypothesis"]
            run = actions.start_run(split, form.recipe(), hypothesis=hypothesis, by=request.user)
            return redirect(run)
    families = [family for family in MODELS.values() if split.target.task in family.tasks]
    context = {"form": form, "split": split, "families": families, "family": MODELS[start.model]}
    return project_page(request, split.project, "runs/new.html", **context)


def run(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user).in_full(), pk=pk)
    return project_page(
        request,
        run.project,
        "runs/detail.html",
        run=run,
        report=run.evaluation and run.evaluation.report,
        look=run.project.test_looks.select_related("run", "goal", "by").filter(run=run).first(),
        looks_left=actions.looks_left(run.project),
    )


def chart(request: SignedIn, pk: int, name: str) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user).in_full(), pk=pk)
    evaluation = actions.evaluation_of(run)
    report = evaluation.report
    if name == "ladder":
        look = TestLook.objects.filter(run=run, goal=evaluation.goal).first()
        return chart_response(request, ladder(report, look.error if look else None))
    if name == "curve" and report.curve:
        reference = report.errors.reference.value if report.errors.reference else None
        return chart_response(request, learning_curve(report.curve, report.metric, reference))
    if name == "confusion" and report.confusion:
        return chart_response(request, confusion_matrix(report.confusion))
    if name == "residuals" and report.residuals:
        return chart_response(request, residual_plot(report.residuals))
    raise Http404


@require_POST
def reveal_test_score(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    actions.reveal_test_score(run, by=request.user)
    return redirect(f"{run.get_absolute_url()}#test")
