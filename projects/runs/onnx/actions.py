"""The site only looks at a model's first bytes. Jobs, which have limits, do the rest."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import TypeAlias

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.onnx.declaration import Declaration
from diagnostics.onnx.formats import START_BYTES, require_onnx
from diagnostics.outside.matching import inputs_of
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.datasets.sharing import require_held_here
from projects.jobs.actions import enqueue
from projects.runs.actions import add_run, run_in
from projects.runs.models import Run
from projects.runs.onnx.models import OnnxModel
from projects.runs.outside.details import Details, details_from
from projects.teams import quota
from projects.teams.access import require

Upload: TypeAlias = "UploadedFile[bytes]"
_UNDECLARED = Declaration()


def upload_model(
    split: Split,
    file: Upload,
    *,
    name: str = "",
    declaration: Declaration = _UNDECLARED,
    own: "Upload | None" = None,
    key: str = "",
    by: User,
) -> OnnxModel:
    """Starts the first trial. A second upload under the same key gives the first again."""
    project = split.project
    require(by, project, "edit")
    require_held_here(split.dataset)
    if not split.done:
        raise Refused(f"{split} is {split.status}, so no model can be tried on it.", field="split")
    if split.target.labels:
        raise Refused("A model of several labels cannot be uploaded. Send its predictions instead.")
    require_onnx(file.read(START_BYTES), file.size or 0)
    same = split.onnx_models.filter(key=key)
    if key and (earlier := same.first()):
        return earlier
    model = OnnxModel(
        project=project,
        split=split,
        name=name or PurePath(str(file.name)).stem[:200],
        key=key,
        stored_declaration=msgspec.to_builtins(declaration),
        by=by,
    )
    _keep(model, own, file)
    with transaction.atomic():
        # This locks the project, so that a retry cannot overtake the request that it repeats.
        model.number = OnnxModel.next_number(project)
        if key and (earlier := same.first()):
            return earlier
        model.save()
        enqueue("projects.runs.onnx.tasks.try_model", model, project=project, by=by)
    return model


def declare(
    model: OnnxModel, declaration: Declaration, *, own: "Upload | None" = None, by: User
) -> OnnxModel:
    """Replaces the declaration, and tries it."""
    require(by, model.project, "edit")
    _keep(model, own)
    with transaction.atomic():
        fresh = _locked(model)
        if fresh.accepted:
            raise Refused(f"This is {str(fresh.run).lower()} now. To change it, upload it again.")
        if fresh.job and fresh.job.active:
            raise Refused("It is still being tried. Wait for that to end, or cancel it.")
        if own:
            fresh.own_file, fresh.own_name = model.own_file.name, model.own_name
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


def _keep(model: OnnxModel, own: "Upload | None", file: "Upload | None" = None) -> None:
    if own and (own.size or 0) > limits.TABLE_BYTES:
        limit = limits.TABLE_BYTES // limits.MB
        raise Refused(f"The file is over the limit of {limit} MB.", field="own")
    if own or file:
        kept_own, kept = quota.keep_uploads(model.project, own, file)
        model.file = kept or model.file
        if own:
            model.own_file, model.own_name = kept_own, str(own.name)
