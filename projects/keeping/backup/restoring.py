"""Restores a backup into an empty site, whole or not at all."""

import fcntl
import os
import shutil
import sqlite3
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import storages
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction

from diagnostics.errors import Refused
from projects.files import store
from projects.jobs.models import Job, Status
from projects.keeping.backup import rows, schema, sqlite
from projects.keeping.backup.manifest import SECRET, Manifest, file_member, table_member
from projects.keeping.backup.reading import checked

# Tables that have rows as soon as a database is migrated.
_BOOKKEEPING = {"django_migrations", "django_content_type", "auth_permission"}


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    # By column, the cells that Postgres could not hold as they were.
    altered: Counter[str]


class _Migrate(migrate.Command):
    def migration_progress_callback(self, action: str, *_: Any, **__: Any) -> None:
        """Postgres migrates in the restore's one transaction, so no commit clears its checks."""
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()


def restore(path: Path, *, keep_secret: bool = False) -> Restored:
    """With `keep_secret` the site goes on with its own key, and what the old one signed lapses."""
    renamed: dict[str, str] = {}
    try:
        with _site_stopped():
            _require_empty()
            with checked(path) as (archive, manifest):
                secret = settings.SECRET_KEY if keep_secret else _secret_in(archive, path)
                with _deleted_on_failure(renamed), _new_database():
                    schema.migrate_to(set(manifest.migrations))
                    # After the first migration: the collector spares files older than that.
                    for name, new_name in _stored_files(archive, manifest):
                        renamed[name] = new_name
                    altered = _load_rows(archive, manifest, renamed)
                    call_command(_Migrate(), verbosity=0, interactive=False)
                    running = Job.objects.filter(status=Status.RUNNING)
                    running.update(status=Status.QUEUED, progress=0, stage="")
                    # It is keyed by ids, and may be an earlier site's.
                    cache.clear()
                    _adopt(secret)
    except (OSError, DatabaseError, sqlite3.Error, BotoCoreError, ClientError) as error:
        raise Refused(f"Nothing was restored: {error}") from error
    return Restored(manifest, altered)


@contextmanager
def _site_stopped() -> Iterator[None]:
    """`mlrounds up` holds this lock, and would go on using the secret that it started with."""
    with (settings.DATA_DIR / "up.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(
                f"ML Rounds is running on the data in {settings.DATA_DIR}. Stop it first."
            ) from None
        yield


def _require_empty() -> None:
    tables = set(connection.introspection.table_names())
    # Those of another program are never dropped, even if they are empty.
    ours = {*connection.introspection.django_table_names(), *_BOOKKEEPING}
    on_sqlite = connection.vendor == "sqlite"
    fresh = "MLROUNDS_DATA_DIR to a new folder" if on_sqlite else "DATABASE_URL to a new database"
    with connection.cursor() as cursor:
        for table in sorted(tables - _BOOKKEEPING):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchall() or table not in ours:
                raise Refused(
                    f"The database {connection.settings_dict['NAME']} is not empty (see {table}), "
                    f"and restoring never overwrites. Set {fresh}."
                )


def _secret_in(archive: zipfile.ZipFile, path: Path) -> str:
    secret = archive.read(SECRET).decode()
    if os.environ.get("MLROUNDS_SECRET_KEY", "") not in ("", secret):
        raise Refused(
            "MLROUNDS_SECRET_KEY is not the key of the site that was backed up, which signed its "
            f"sessions and invitation links. Set it to what `unzip -p {path} {SECRET}` prints, or "
            "pass --keep-secret to go on with this one."
        )
    return secret


def _adopt(secret: str) -> None:
    if secret != settings.SECRET_KEY:
        draft = settings.DATA_DIR / f"{SECRET}.part"
        draft.touch(0o600)
        draft.write_text(secret, encoding="utf-8")
        store.sync(draft)
        draft.replace(settings.DATA_DIR / SECRET)
        store.sync(settings.DATA_DIR)


@contextmanager
def _deleted_on_failure(renamed: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        for name in renamed.values():
            storages["default"].delete(name)
        raise


@contextmanager
def _new_database() -> Iterator[None]:
    """One with no tables, which takes the site's place only if the block succeeds."""
    if connection.vendor == "sqlite":
        # SQLite cannot be migrated inside a transaction.
        with sqlite.scratch_file() as path:
            with sqlite.opened_as(DEFAULT_DB_ALIAS, path):
                yield
            sqlite.replace_site_with(path)
        return
    with transaction.atomic():
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")
        yield


def _stored_files(archive: zipfile.ZipFile, manifest: Manifest) -> Iterator[tuple[str, str]]:
    """Each file's old name and its new one, which is in this database's own folder."""
    prefix = file_member("")
    for name in manifest.checksums:
        if name.startswith(prefix):
            with archive.open(name) as member:
                kept = store.keep(partial(shutil.copyfileobj, member), Path(name).suffix)
            yield name.removeprefix(prefix), kept


@transaction.atomic
def _load_rows(
    archive: zipfile.ZipFile, manifest: Manifest, renamed: dict[str, str]
) -> Counter[str]:
    database, loader = connections[DEFAULT_DB_ALIAS], rows.Loader(renamed)
    # This also defers checks again, where adding a column has made them immediate.
    database.check_constraints()
    for model in schema.models_after(manifest.migrations):
        table = manifest.tables[name := model._meta.db_table]
        with archive.open(table_member(name)) as lines:
            try:
                loader.load(model, table.columns, lines)
            except DatabaseError as error:
                raise Refused(f"Nothing was restored: a row of {name} failed. {error}") from error
        schema.set_last_id(database, model, table.last_id)
    # Postgres alters no table that has checks pending.
    database.check_constraints()
    return loader.altered
