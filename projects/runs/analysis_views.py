from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from diagnostics.analyses.plans import ImportancePlan
from diagnostics.analyses.results import Sweep
from diagnostics.errors import Refused
from projects.accounts.requests import SignedIn
from projects.runs import analyses
from projects.runs.analysis_forms import AblationForm, PipelineForm, SweepForm
from projects.runs.models import Analysis, Pipeline, Run
from projects.runs.pages import run_for, run_page
from projects.teams.models import Project
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


def run_analyses(request: SignedIn, pk: int) -> HttpResponse:
    """Lists a run's analyses. The button that was pressed says which kind to start."""
    run, kind = run_for(request.user, pk), request.POST.get("kind")
    if kind == "importance":
        return redirect(analyses.start_analysis(run, ImportancePlan(), by=request.user))
    made = run.analyses.select_related("job")
    if run.recipe.claims or run.evaluation is None:
        return run_page(request, run, "runs/analyses.html", made=made)
    sweep = SweepForm(request.POST if kind == "sweep" else None, run)
    ablation = AblationForm(request.POST if kind == "ablation" else None, run.load_outputs().inputs)
    for form in (sweep, ablation):
        if form.is_valid():
            with shown_on(form):
                return redirect(analyses.start_analysis(run, form.plan(), by=request.user))
    return run_page(request, run, "runs/analyses.html", sweep=sweep, ablation=ablation, made=made)


def analysis(request: SignedIn, pk: int) -> HttpResponse:
    visible = Analysis.objects.visible_to(request.user).select_related("job", "goal")
    analysis = get_object_or_404(visible, pk=pk)
    result = analysis.result
    return run_page(
        request,
        run_for(request.user, analysis.run_id),
        "runs/analysis.html",
        analysis=analysis,
        result=result,
        metric=analysis.goal.value.metric,
        best=result.points[result.best] if isinstance(result, Sweep) else None,
    )


def pipelines(request: SignedIn, pk: int) -> HttpResponse:
    project, form = project_for(request.user, pk), PipelineForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            return redirect(_add_pipeline(request, project, form))
    made = project.pipelines.select_related("by")
    return project_page(request, project, "runs/pipelines.html", form=form, made=made)


def _add_pipeline(request: SignedIn, project: Project, form: PipelineForm) -> Pipeline:
    name, source, start, stages = (form.cleaned_data[field] for field in form.fields)
    if source != "runs":
        higher = source == "scores"
        return analyses.add_pipeline(
            project, name, start, stages, higher_is_better=higher, by=request.user
        )

    def numbered(number: float, field: str) -> Run:
        if number.is_integer() and (run := project.runs.filter(number=int(number)).first()):
            return run
        raise Refused(f"There is no run {number:g}.", field=field)

    runs = [(stage, numbered(number, "stages")) for stage, number in stages]
    return analyses.add_pipeline_of_runs(
        project, name, numbered(start, "start"), runs, by=request.user
    )
