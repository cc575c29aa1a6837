from django.http import HttpResponse
from django.urls import path
from django.utils.text import Truncator

from diagnostics import limits
from diagnostics.charts.curve import overlaid_curves
from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.runs.models import Run
from projects.runs.outside.views import example_notebook
from projects.runs.pages import run_numbered
from projects.runs.transfer.overlay import overlay_of, usual_choice, with_curves
from projects.teams.models import Project
from projects.teams.pages import project_for, project_page
from projects.web.charts import chart_response

OFFERED = 40


def curves(request: SignedIn, pk: int) -> HttpResponse:
    """`?run=`, which may be repeated, is a run's number. `?with=` names one to build on."""
    project = project_for(request.user, pk)
    offered = list(with_curves(project).listed().select_related("split").best_first()[:OFFERED])
    first = [run_numbered(project, request.GET["with"])] if "with" in request.GET else []
    chosen = _asked(request, project) or usual_choice(list(dict.fromkeys([*first, *offered])))
    context: dict[str, object] = {
        "offered": [*offered, *(run for run in chosen if run not in offered)],
        "chosen": [run.number for run in chosen],
        "most": limits.OVERLAID_CURVES,
    }
    try:
        context["overlay"] = chosen and overlay_of(chosen, request.user)
    except Refused as refusal:
        context["refusal"] = refusal
    return project_page(request, project, "runs/curves.html", **context)


def chart(request: SignedIn, pk: int) -> HttpResponse:
    overlay = overlay_of(_asked(request, project_for(request.user, pk)), request.user)
    named = zip(map(_legend, overlay.runs), (it.curve for it in overlay.lines), strict=True)
    return chart_response(request, overlaid_curves(dict(named), overlay.metric))


def _asked(request: SignedIn, project: Project) -> list[Run]:
    # One more than the limit is enough to be refused for it.
    numbers = list(dict.fromkeys(request.GET.getlist("run")))[: limits.OVERLAID_CURVES + 1]
    return list(dict.fromkeys(run_numbered(project, number) for number in numbers))


def _legend(run: Run) -> str:
    how = ", pretrained features" if run.recipe.features else ""
    return f"{run}: {Truncator(run.model_title).chars(32)}{how}"


urlpatterns = [
    path("projects/<int:pk>/runs/curves/", curves, name="curves"),
    path("projects/<int:pk>/runs/curves.svg", chart, name="curves-chart"),
    path("notebooks/<slug:name>.ipynb", example_notebook, name="example-notebook"),
]
