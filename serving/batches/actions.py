from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import FileResponse
from django.utils.text import slugify

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.jobs.actions import discard, enqueue
from projects.teams import quota
from projects.teams.access import require
from serving.models import Batch, Deployment


def score_file(deployment: Deployment, file: "UploadedFile[bytes]", *, by: User) -> Batch:
    require(by, deployment.project, "edit")
    version = deployment.current
    if version.faulty:
        raise Refused(f"{version} failed its replay of dev rows, so it scores nothing.")
    [stored] = quota.keep_uploads(deployment.project, file)
    with transaction.atomic():
        batch = deployment.batches.create(
            project=deployment.project, by=by, version=version, name=str(file.name), file=stored
        )
        enqueue("serving.batches.tasks.score", batch, project=batch.project, by=by)
    return batch


def delete(batch: Batch, *, by: User) -> None:
    require(by, batch.project, "edit")
    discard(batch, by=by)


def download(batch: Batch) -> FileResponse:
    if not batch.result:
        raise Refused(f"There are no predictions to download: the job is {batch.status}.")
    name = slugify(batch.name.rsplit(".", 1)[0], allow_unicode=True)
    return FileResponse(
        batch.result.open("rb"),
        as_attachment=True,
        filename=f"{name}-predictions.csv",
        content_type="text/csv; charset=utf-8",
    )
