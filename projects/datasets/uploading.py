"""What the actions that take an upload share."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Model, QuerySet

from diagnostics import limits
from diagnostics.errors import Refused
from projects.teams import quota
from projects.teams.models import Project

File: TypeAlias = "UploadedFile[bytes]"
Row = TypeVar("Row", bound=Model)


def require_size(file: "File | None", limit: int, *, field: str) -> None:
    if file and (file.size or 0) > limit:
        raise Refused(f"The file is over the limit of {limit // limits.MB:,} MB.", field=field)


def upload_once(
    project: Project, *files: "File | None", key: str, same: QuerySet[Row], make: Callable[..., Row]
) -> Row:
    """Stores the files, and calls `make` with their names in a transaction.

    A request with a `key` may be a retry. If `same` finds what it made before, that is given.
    """
    if key and (earlier := same.first()):
        return earlier
    kept = quota.keep_uploads(project, *files)
    with transaction.atomic():
        # Locked so that a retry cannot overtake the request that it repeats.
        project.lock()
        if key and (earlier := same.first()):
            return earlier
        return make(*kept)
