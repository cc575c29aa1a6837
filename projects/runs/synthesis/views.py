from dataclasses import replace

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from diagnostics.recipe import Recipe
from projects.accounts.requests import SignedIn
from projects.datasets.models import Split
from projects.runs.pages import run_numbered
from projects.runs.synthesis import actions
from projects.runs.synthesis.forms import PoolForm, SynthesisForm, from_link, in_link
from projects.teams.access import require
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

# What the page for a new run was opened with, handed back to it.
CARRIED = ("like", "model", "advice", "knob", "value")


def synthesis(request: SignedIn, pk: int) -> HttpResponse:
    """The settings come in the query, so that a preview can be linked to. A POST is a pool."""
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    project, asked = split.project, request.GET
    require(request.user, project, "edit")
    upload = PoolForm(posted(request), request.FILES or None)
    if upload.is_valid():
        with shown_on(upload):
            actions.upload_pool(project, upload.cleaned_data["file"], by=request.user)
            return redirect(request.get_full_path())

    parent = run_numbered(project, like) if (like := asked.get("like")) else None
    recipe = parent.recipe if parent else Recipe()
    recipe = replace(recipe, drop=(*recipe.drop, *split.left_out))
    if "synthesis" in asked:
        recipe = replace(recipe, synthesis=from_link(asked["synthesis"]))
    inputs, pools = actions.inputs_in(split, recipe.drop), list(project.pools.select_related("job"))
    ready = [pool for pool in pools if pool.done]
    form = SynthesisForm(asked if "copies" in asked else None, inputs, ready, recipe.synthesis)
    carried = {name: asked[name] for name in CARRIED if name in asked}
    shown = None
    if form.is_valid():
        with shown_on(form):
            plan = form.plan()
            shown = actions.preview_of(split, replace(recipe, synthesis=plan), by=request.user)
            if "use" in asked:
                query = carried | {"synthesis": in_link(plan)}
                return redirect(reverse("runs:new", args=[split.pk], query=query))
    if shown is None:
        recipe = replace(recipe, synthesis=None) if form.is_bound else recipe
        shown = actions.preview_of(split, recipe, by=request.user)
    return project_page(
        request,
        project,
        "runs/synthesis/choose.html",
        split=split,
        parent=parent,
        form=form,
        carried=carried,
        preview=shown,
        images=[it.name for it in inputs if it.type == "image"],
        upload=upload,
        pools=pools,
    )
