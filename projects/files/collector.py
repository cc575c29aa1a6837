"""The only code that deletes stored files."""

from contextlib import suppress
from datetime import timedelta

from django.apps import apps
from django.conf import settings
from django.core.files.storage import storages
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import FileField, Min
from django.utils import timezone

from projects.files import store
from projects.files.holding import turn_to_collect


def collect() -> list[str]:
    """Deletes the files that no row refers to, and returns their names."""
    with turn_to_collect() as free:
        return _delete_abandoned() if free else []


def _delete_abandoned() -> list[str]:
    storage = storages["default"]
    try:
        _, files = storage.listdir(store.folder())
    except FileNotFoundError:
        return []
    unused = {f"{store.folder()}/{file}" for file in files} - _referred_to()

    # A young file's row may not have committed yet. A file older than the database belongs to
    # an earlier one, which someone may be about to restore.
    newest = timezone.now() - timedelta(seconds=settings.FILE_GRACE_SECONDS)
    oldest = MigrationRecorder(connection).migration_qs.aggregate(at=Min("applied"))["at"]
    abandoned = []
    for name in sorted(unused):
        with suppress(FileNotFoundError):  # Every worker collects, so another may get there first.
            if oldest <= storage.get_modified_time(name) < newest:
                storage.delete(name)
                abandoned.append(name)
    return abandoned


def _referred_to() -> set[str]:
    return {
        name
        for model in apps.get_models()
        for field in model._meta.local_fields
        if isinstance(field, FileField)
        # The base manager also sees rows that a default manager hides.
        for name in model._base_manager.values_list(field.name, flat=True)
    }
