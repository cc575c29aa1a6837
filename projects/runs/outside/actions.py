from collections.abc import Mapping

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from diagnostics import limits
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.datasets.models import Split
from projects.jobs.actions import enqueue
from projects.runs.actions import add_run, run_in
from projects.runs.models import Delivery, Run
from projects.runs.outside.details import Details, details_of, fingerprint_of
from projects.teams import quota
from projects.teams.access import require


def send_predictions(
    split: Split, file: "UploadedFile[bytes]", given: Mapping[str, object], *, by: User
) -> Run:
    """`given` has fields of `Details`. The same upload under the same key gives the same run."""
    project = split.project
    require(by, project, "edit")
    if (file.size or 0) > limits.TABLE_BYTES:
        limit = limits.TABLE_BYTES // limits.MB
        raise Refused(f"The file is over the limit of {limit} MB.", field="file")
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
    same = split.runs.filter(delivery__fingerprint=fingerprint)
    if details.key and (earlier := same.first()):
        return earlier
    [kept] = quota.keep_uploads(project, file)
    with transaction.atomic():
        # Locked so that a retry cannot overtake the request that it repeats.
        project.lock()
        if details.key and (earlier := same.first()):
            return earlier
        run = add_run(split, recipe, hypothesis=details.hypothesis, parent=parent, by=by)
        Delivery.objects.create(
            run=run,
            file=kept,
            name=str(file.name),
            fingerprint=fingerprint,
            losses=details.losses,
        )
        enqueue("projects.runs.tasks.take_in", run, project=project, by=by)
    return run
