from collections.abc import Mapping

from diagnostics import limits
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.datasets.uploading import File, require_size, upload_once
from projects.jobs.actions import enqueue
from projects.runs.actions import add_run, run_in
from projects.runs.models import Delivery, Run
from projects.runs.outside.details import Details, details_of, fingerprint_of
from projects.teams.access import require


def send_predictions(split: Split, file: File, given: Mapping[str, object], *, by: User) -> Run:
    """`given` has fields of `Details`. The same upload under the same key gives the same run."""
    project = split.project
    require(by, project, "edit")
    require_size(file, limits.TABLE_BYTES, field="file")
    details = details_of(file, given, Details)
    if details.split not in (None, split.pk):
        raise Refused(
            f"These predictions were made for another split than {str(split).lower()}, whose "
            "dev rows the model may have learnt from. Download this one and train again.",
            field="file",
        )
    recipe, parent = details.recipe(split.left_out), None
    if details.parent_run is not None:
        parent = run_in(project, details.parent_run, field="parent_run")
    fingerprint = fingerprint_of(details, file)

    def make(kept: str) -> Run:
        run = add_run(split, recipe, hypothesis=details.hypothesis, parent=parent, by=by)
        Delivery.objects.create(
            run=run, file=kept, name=str(file.name), fingerprint=fingerprint, losses=details.losses
        )
        enqueue("projects.runs.tasks.take_in", run, project=project, by=by)
        return run

    same = split.runs.filter(delivery__fingerprint=fingerprint)
    return upload_once(project, file, key=details.key, same=same, make=make)
