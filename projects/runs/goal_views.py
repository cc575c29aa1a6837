from dataclasses import replace

from django.http import HttpResponse
from django.shortcuts import redirect

from diagnostics.errors import Refused
from diagnostics.goal_setting import propose_goal
from diagnostics.splitting.sizes import propose_sizes
from diagnostics.target import Task
from diagnostics.truth import has_label, truth
from projects.accounts.requests import SignedIn
from projects.datasets.current import current_dataset
from projects.runs import goals
from projects.runs.goal_forms import GoalForm
from projects.teams.access import require
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

_TASKS: dict[str, Task] = {"classes": "multiclass", "quantity": "regression"}


def goal(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    return project_page(
        request,
        project,
        "runs/goal.html",
        dataset=current_dataset(project),
        versions=project.goals.select_related("by"),
        dev_sets=project.splits.select_related("by", "dataset").exclude(parts_file=""),
        rescoring=goals.unfinished_rescoring(project),
        not_rescored=project.runs.exclude(why_not_rescored="").count(),
    )


def edit_goal(request: SignedIn, pk: int) -> HttpResponse:
    """Proposes a goal and a split for the columns in `?target=`, to accept or alter."""
    project = project_for(request.user, pk)
    require(request.user, project, "edit")
    dataset = goals.dataset_for_goal(project)
    table, target = dataset.load(), request.GET.getlist("target")
    current = project.goal.value if project.goal else None
    kept = None
    if current and list(current.target.columns) == target:
        kept = "classes" if current.target.classes else "quantity"
    asked = request.GET.get("as", kept or "")
    try:
        start = propose_goal(table, target, task=None if target[1:] else _TASKS.get(asked))
    except Refused as refusal:
        context = {"dataset": dataset, "refusal": refusal.message}
        return project_page(request, project, "runs/goal_target.html", **context)
    if current and asked == kept:
        start = replace(current, target=start.target)  # The newest data may have other classes.
    form = GoalForm(posted(request), start, table, is_change=project.goal is not None)
    if form.is_valid():
        with shown_on(form):
            reason = form.cleaned_data.get("reason", "")
            goals.accept_proposal(dataset, form.goal(), reason=reason, by=request.user)
            return redirect("runs:goal", pk) if reason else redirect(project)
    labelled = int(has_label(truth(table, start.target)).sum())
    is_split = goals.has_split(dataset, start.target)
    return project_page(
        request,
        project,
        "runs/goal_edit.html",
        form=form,
        columns=[table.column(name) for name in target],
        dataset=dataset,
        target=start.target,
        proposal=None if is_split else propose_sizes(labelled),
    )
