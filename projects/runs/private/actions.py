from collections.abc import Mapping

import msgspec

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.private.results import Kind
from projects.accounts.models import User
from projects.datasets.sharing import require_no_open_task
from projects.datasets.uploading import File, require_size, upload_once
from projects.jobs.actions import enqueue
from projects.runs.actions import run_in
from projects.runs.outside.details import Amount, Details, Line, details_of, fingerprint_of
from projects.runs.private.models import Parcel
from projects.teams.access import require
from projects.teams.models import Project


class PrivateDetails(Details, frozen=True):
    task: Kind | None = None
    metric: Line | None = None
    reference: Amount | None = None
    # The same from a form, in percent if the metric is. Only the job finds out which that is.
    typed_reference: Amount | None = None
    # Whether rows that fit no split here may start another, rather than be refused.
    new_split: bool = False


def send_results(
    project: Project, file: File, files: "File | None", given: Mapping[str, object], *, by: User
) -> Parcel:
    """`given` has fields of `PrivateDetails`. The same upload under the same key counts once."""
    require(by, project, "edit")
    require_no_open_task(project)
    limit = limits.ARCHIVE_BYTES if str(file.name).lower().endswith(".zip") else limits.TABLE_BYTES
    require_size(file, limit, field="file")
    details = details_of(file, given, PrivateDetails)
    if details.split is not None:
        raise Refused(
            "These predictions are for a split that is held here. Upload them on its page.",
            field="file",
        )
    if details.parent_run is not None:
        run_in(project, details.parent_run, field="parent_run")
    fingerprint = fingerprint_of(details, *filter(None, (file, files)))

    def make(kept: str, attached: str) -> Parcel:
        parcel = project.parcels.create(
            by=by,
            name=str(file.name),
            stored_details=msgspec.to_builtins(details),
            fingerprint=fingerprint,
            file=kept,
            files=attached,
        )
        enqueue("projects.runs.private.tasks.unpack", parcel, project=project, by=by)
        return parcel

    same = project.parcels.filter(fingerprint=fingerprint)
    return upload_once(project, file, files, key=details.key, same=same, make=make)
