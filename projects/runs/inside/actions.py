from dataclasses import replace

from django.db import transaction

from diagnostics.errors import Refused
from diagnostics.inside.results import Inside
from projects.accounts.models import User
from projects.datasets.seal import seal_on
from projects.jobs.actions import enqueue
from projects.jobs.models import RETRIABLE
from projects.runs.actions import evaluation_of
from projects.runs.inside.models import Inspection
from projects.runs.models import Run
from projects.teams.access import require


def readable(run: Run) -> set[str]:
    """Which of "image" and "text" there is something to show for."""
    if not run.predictor:
        return set()
    inputs = run.load_outputs().inputs
    kinds = {"image"} if run.recipe.claims else {"image", "text"}
    return kinds & {it.type for it in run.split.dataset.columns if it.name in inputs}


def start_inspection(run: Run, *, row: int | None = None, by: User) -> Inspection:
    """Asking for the same again gives the one that there is."""
    require(by, run.project, "edit")
    evaluation_of(run)
    if not (kinds := readable(run)):
        raise Refused(
            f"{run} is not a model of images or text that was trained here, nor one of images "
            "that was uploaded in ONNX.",
            field="run",
        )
    if row is not None:
        if "image" not in kinds:
            raise Refused(f"{run} reads no images, so it has no heat maps.", field="row")
        parts = run.split.load()
        if row not in parts.ids:
            raise Refused(f"There is no row {row} in {run.split}.", field="row")
        if row in parts.ids_in("test") or row in seal_on(run.split.dataset).ids:
            raise Refused(f"Row {row} is a test row, so it is sealed.", field="row")
    with transaction.atomic():
        number = Inspection.next_number(run.project)
        if made := run.inspections.filter(row=row).exclude(job__status__in=RETRIABLE).first():
            return made
        made = run.inspections.create(project=run.project, number=number, row=row, by=by)
        enqueue("projects.runs.inside.tasks.inspect", made, project=run.project, by=by)
    return made


def result_of(inspection: Inspection) -> Inside | None:
    """Without any row that a later split has sealed."""
    if not inspection.file:
        return None
    with inspection.file.open("rb") as file:
        inside = Inside.load(file)
    sealed = seal_on(inspection.run.split.dataset).ids
    return replace(
        inside,
        heat_maps=tuple(it for it in inside.heat_maps if it.row not in sealed),
        activations=tuple(it for it in inside.activations if it.row not in sealed),
    )
