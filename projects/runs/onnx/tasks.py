"""Each runs in a child process with limits on time and memory, before any server loads it."""

from dataclasses import replace

import msgspec
import numpy as np

from diagnostics.errors import Refused
from diagnostics.experiment import complete_outside
from diagnostics.goal_setting import check_goal
from diagnostics.onnx.binding import Binder
from diagnostics.onnx.declaration import Trial
from diagnostics.onnx.guessing import complete
from diagnostics.onnx.predicting import predict_ids
from diagnostics.onnx.trial import read_own, try_out
from diagnostics.onnx.vetting import vet
from diagnostics.outside.matching import inputs_of
from diagnostics.predictions import Outputs
from diagnostics.predictor import measure
from diagnostics.progress import between
from diagnostics.table import Table
from projects.datasets.seal import seal_on, visible_table
from projects.files import store
from projects.jobs.work import Work
from projects.runs.onnx.models import OnnxModel
from projects.runs.scoring import adopt, score
from projects.runs.tasks import run_and_goal

UPLOADED = (
    "It was uploaded in ONNX and run here. Nothing shows that it learnt from this split's "
    "training rows alone."
)


def try_model(model_id: int, work: Work) -> None:
    """A file that cannot be used fails the job. A declaration that cannot is the trial's result."""
    model = OnnxModel.objects.select_related("split__dataset").get(pk=model_id)
    if model.stored_trial or model.run_id:
        return  # An earlier job, tried again after a later one has done the work.
    work.progress(0, "Checking the file")
    binder, parts = _binder(model, visible_table(model.split.dataset)), model.split.load()
    binder.load()
    signature = binder.vetted.signature
    usual = [name for name in binder.columns if name not in model.split.left_out]
    declared = complete(model.declaration, signature, binder.table, usual, binder.target)
    work.progress(0.2, "Trying it on a few rows")
    try:
        theirs = None
        if model.own_file:
            with store.local_path(model.own_file) as path:
                theirs = read_own(path, model.own_name, binder, parts)
        declared, trial = try_out(binder, declared, parts, theirs, between(work.progress, 0.3, 1))
    except Refused as refusal:
        trial = Trial(refusal.message, refusal.field)
    with work.committing():
        OnnxModel.objects.filter(pk=model.pk).update(
            stored_signature=msgspec.to_builtins(signature),
            stored_declaration=msgspec.to_builtins(declared),
            stored_trial=msgspec.to_builtins(trial),
            # A file that cannot be read would otherwise fail every later trial too.
            own_file="" if trial.field == "own" else model.own_file.name,
        )


def evaluate(run_id: int, work: Work) -> None:
    """Predicts every row with the predictor that will be served, and scores it as any run."""
    run, goal = run_and_goal(run_id)
    model = OnnxModel.objects.filter(run=run).first()
    if model is None:
        raise Refused("Its model has been declared again since, so this run cannot be made.")
    table, parts = run.split.dataset.load(), run.split.load()
    target = check_goal(table, run.aim(goal)).target
    binder = _binder(model, table)
    predictor = binder.bind(model.declaration)
    ids = np.sort(parts.ids_in("train", "train_dev", "dev", "test"))
    said = predict_ids(predictor, table, ids, between(work.progress, 0, 0.6))
    rows = table.rows(ids[:5], [column.name for column in predictor.inputs])
    footprint = measure(predictor, rows)
    agreement = model.trial.agreement if model.trial else None
    outputs = Outputs(
        target.classes,
        said,
        losses=tuple(model.losses),
        notes=(UPLOADED, *([agreement.sentence] if agreement else [])),
        footprint=replace(footprint, memory_bytes=binder.load()),
    )
    fitting = between(work.progress, 0.6, 0.8)
    outputs = complete_outside(
        table, parts, target, run.recipe, outputs, run.split.findings, fitting
    )
    work.progress(0.8, "Diagnosing")
    evaluation = score(run, goal, table, outputs)
    run.outputs_file = store.keep(outputs.save, ".outputs")
    run.predictor = store.keep(predictor.save, ".predictor")
    with work.committing():
        run.save(update_fields=["outputs_file", "predictor"])
        OnnxModel.objects.filter(pk=model.pk).update(file="", own_file="")
        adopt(evaluation)


def _binder(model: OnnxModel, table: Table) -> Binder:
    split = model.split
    # A graph that read a sealed column could be made to repeat it.
    columns = inputs_of(table.columns, split.target, split.plan, seal_on(split.dataset).columns)
    with model.file.open("rb") as file:
        return Binder(vet(file.read()), table, columns, split.target)
