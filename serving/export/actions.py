import tempfile

import numpy as np
from django.http import FileResponse
from django.utils.text import slugify

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.datasets.seal import seal_on
from projects.runs.models import Run
from projects.teams.access import require
from serving.export import folder
from serving.fitness import require_servable

# These answer by comparing a row with training rows, which their files therefore hold.
KEEP_ROWS = ("knn", "kernel")


def export(run: Run, *, by: User) -> FileResponse:
    require(by, run.project, "edit")
    require_servable(run)
    keeps_rows = run.recipe.model in KEEP_ROWS
    if keeps_rows:
        _require_no_sealed_rows(run)
    name = slugify(f"{run.project.name[:40]} run {run.number}")
    # Whole before it is sent, so that a failure is a message and not half a download.
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    folder.write(file, run, name, keeps_rows=keeps_rows)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


def _require_no_sealed_rows(run: Run) -> None:
    learnt = (run.origin or run).split.load().ids_in("train")
    if sealed := np.isin(learnt, seal_on(run.split.dataset).ids).sum():
        raise Refused(
            f"{run}'s model holds its training rows with their labels, and a later split has "
            f"sealed {sealed:,} of them as test rows. Train it again on the newest split, and "
            "export that run.",
            field="run",
        )
