"""The site only looks at a model's first bytes. Jobs, which have limits, do the rest."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

import msgspec
from django.db import transaction

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.onnx.declaration import Declaration
from diagnostics.onnx.formats import START_BYTES, require_onnx
from diagnostics.outside.matching import inputs_of
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.datasets.sharing import require_held_here
from projects.datasets.uploading import File, require_size, upload_once
from projects.jobs.actions import enqueue
from projects.runs.actions import add_run, run_in
from projects.runs.models import Run
from projects.runs.onnx.models import OnnxModel
from projects.runs.outside.details import Details, details_from, fingerprint_of
from projects.teams import quota
from projects.teams.access import require

_UNDECLARED = Declaration()


def upload_model(
    split: Split,
    file: File,
    *,
    name: str = "",
    declaration: Declaration = _UNDECLARED,
    own: "File | None" = None,
    key: str = "",
    by: User,
) -> OnnxModel:
    """Starts the first trial. The same files under the same key give the first model again."""
    project = split.project
    require(by, project, "edit")
    require_held_here(split.dataset)
    if not split.done:
        raise Refused(f"{split} is {split.status}, so no model can be tried on it.", field="split")
    if split.target.labels:
        raise Refused("A model of several labels cannot be uploaded. Send its predictions instead.")
    require_onnx(file.read(START_BYTES), file.size or 0)
    require_size(own, limits.TABLE_BYTES, field="own")
    if key:
        # A form that is gone back to has its old key, whatever file is chosen next.
        key = fingerprint_of(Details(key=key), *filter(None, (file, own)))

    def make(kept: str, kept_own: str) -> OnnxModel:
        model = split.onnx_models.create(
            project=project,
            number=OnnxModel.next_number(project),
            name=name or PurePath(str(file.name)).stem[:200],
            file=kept,
            own_file=kept_own,
            own_name=str(own.name) if own else "",
            key=key,
            stored_declaration=msgspec.to_builtins(declaration),
            by=by,
        )
        enqueue("projects.runs.onnx.tasks.try_model", model, project=project, by=by)
        return model

    same = split.onnx_models.filter(key=key)
    return upload_once(project, file, own, key=key, same=same, make=make)


def declare(
    model: OnnxModel, declaration: Declaration, *, own: "File | None" = None, by: User
) -> OnnxModel:
    """Replaces the declaration, and tries it."""
    require(by, model.project, "edit")
    require_size(own, limits.TABLE_BYTES, field="own")
    [kept] = quota.keep_uploads(model.project, own) if own else [""]
    with transaction.atomic():
        fresh = _locked(model)
        if fresh.accepted:
            raise Refused(f"This is {str(fresh.run).lower()} now. To change it, upload it again.")
        if fresh.job and fresh.job.active:
            raise Refused("It is still being tried. Wait for that to end, or cancel it.")
        if own:
            fresh.own_file, fresh.own_name = kept, str(own.name)
        fresh.stored_declaration = msgspec.to_builtins(declaration)
        fresh.stored_trial = fresh.run = None
        fresh.save()
        enqueue("projects.runs.onnx.tasks.try_model", fresh, project=model.project, by=by)
    return fresh


def accept(
    model: OnnxModel, given: Mapping[str, object], *, disagreeing: bool = False, by: User
) -> Run:
    """Makes the run, or gives the one already made. `given` has fields of `Details`."""
    require(by, model.project, "edit")
    details, split = details_from({**given, "name": model.name}, Details), model.split
    parent = None
    if details.parent_run is not None:
        parent = run_in(model.project, details.parent_run, field="parent_run")
    with transaction.atomic():
        model = _locked(model)
        if model.run and model.accepted:
            return model.run
        if not model.done or (trial := model.trial) is None:
            raise Refused(f"It has not passed a trial. {model.error}".strip())
        if trial.problem:
            raise Refused(f"It has not passed a trial. {trial.problem}")
        if trial.agreement and trial.disagrees and not disagreeing:
            raise Refused(trial.agreement.sentence, field="disagreeing")
        unread = inputs_of(split.dataset.columns, split.target, split.plan, trial.columns)
        recipe = replace(details.recipe([]), drop=unread)
        model.run = add_run(split, recipe, hypothesis=details.hypothesis, parent=parent, by=by)
        model.losses = [it for it in details.losses if it is not None]
        model.save()
        enqueue("projects.runs.onnx.tasks.evaluate", model.run, project=model.project, by=by)
    return model.run


def _locked(model: OnnxModel) -> OnnxModel:
    model.project.lock()
    return OnnxModel.objects.get(pk=model.pk)
