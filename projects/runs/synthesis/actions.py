from collections.abc import Sequence
from dataclasses import replace

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.outside.matching import inputs_of
from diagnostics.recipe import Recipe
from diagnostics.synthesis.plan import Synthesis, check_suits, synthesis_from
from diagnostics.synthesis.preview import Preview, preview
from diagnostics.synthesis.reading import check_size
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.datasets.seal import visible_table
from projects.datasets.sharing import require_held_here
from projects.jobs.actions import enqueue
from projects.runs.synthesis.models import Pool
from projects.teams import quota
from projects.teams.access import require
from projects.teams.models import Project


def upload_pool(project: Project, file: "UploadedFile[bytes]", *, by: User) -> Pool:
    require(by, project, "edit")
    check_size(file.size or 0)
    [kept] = quota.keep_uploads(project, file)
    with transaction.atomic():
        number = Pool.next_number(project)
        pool = project.pools.create(number=number, name=str(file.name), upload=kept, by=by)
        enqueue("projects.runs.synthesis.tasks.read", pool, project=project, by=by)
    return pool


def inputs_in(split: Split, drop: Sequence[str]) -> list[Column]:
    names = set(inputs_of(split.dataset.columns, split.target, split.plan, drop))
    return [column for column in split.dataset.columns if column.name in names]


def check_synthesis(split: Split, recipe: Recipe) -> Recipe:
    """Refuses at once what training would, as far as that can be told without the rows."""
    if recipe.synthesis is None:
        return recipe
    plan = synthesis_from(vars(recipe.synthesis))
    has_pool = _pool_of(split.project, plan) is not None
    check_suits(plan, inputs_in(split, recipe.drop), split.sizes.get("train", 0), has_pool=has_pool)
    return replace(recipe, synthesis=plan)


def preview_of(split: Split, recipe: Recipe, *, by: User) -> Preview:
    require(by, split.project, "edit")
    require_held_here(split.dataset)
    if not split.done:
        raise Refused(f"{split} is {split.status}, so it has no training rows to show.")
    plan = check_synthesis(split, recipe).synthesis
    pool = _pool_of(split.project, plan) if plan else None
    return preview(
        lambda names, ids: visible_table(split.dataset, names, ids),
        split.load(),
        inputs_in(split, recipe.drop),
        plan,
        recipe.seed,
        pool.load() if pool else (),
    )


def _pool_of(project: Project, plan: Synthesis) -> Pool | None:
    if plan.pool is None:
        return None
    pool = project.pools.select_related("job").filter(pk=plan.pool).first()
    if pool is None:
        raise Refused(f"This project has no pool with the id {plan.pool}.", field="synthesis")
    if not pool.done:
        raise Refused(f"{pool} cannot be used: it is {pool.status}.", field="synthesis")
    return pool
