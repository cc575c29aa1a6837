"""Makes a backup: one snapshot of the database, and every file that the snapshot names."""

import hashlib
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

import msgspec
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files.storage import storages
from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from diagnostics.errors import Refused
from projects.files import store
from projects.files.holding import files_held
from projects.keeping.backup import rows, schema, sqlite
from projects.keeping.backup.manifest import (
    FORMAT,
    MANIFEST,
    SECRET,
    Manifest,
    Table,
    file_member,
    table_member,
)


def back_up(path: Path) -> Manifest:
    """The name appears only once the backup is whole and on the disk."""
    if path.is_dir():
        raise Refused(f"{path} is a folder. Name the file to write, such as {path / 'site.zip'}.")
    try:
        _require_a_backup_or_nothing(path)
        with tempfile.TemporaryDirectory(prefix=f"{path.name}.part-", dir=path.parent) as folder:
            draft = Path(folder) / path.name
            draft.touch(0o600)
            with files_held(), draft.open("wb") as file:
                manifest = _write(file)
                file.flush()
                os.fsync(file.fileno())
            if manifest.missing and not manifest.files and path.exists():
                raise Refused(
                    f"None of the site's files was found, so the earlier backup in {path} is kept. "
                    "Give this command the same MLROUNDS_DATA_DIR and MLROUNDS_S3_BUCKET as the "
                    "site, or choose another name."
                )
            draft.replace(path)
        store.sync(path.parent)
    except OSError as error:
        raise Refused(f"No backup was written to {path}: {error.strerror or error}.") from error
    except (OperationalError, sqlite3.Error) as error:
        raise Refused(f"No backup was written, because the database failed: {error}") from error
    except (BotoCoreError, ClientError) as error:
        raise Refused(f"No backup was written, because S3 failed: {error}") from error
    return manifest


def _require_a_backup_or_nothing(path: Path) -> None:
    if not path.exists():
        return
    if path.is_file() and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as earlier:
            if {MANIFEST, SECRET} <= set(earlier.namelist()):
                return
    raise Refused(f"{path} exists and is not an earlier backup. Choose another name.")


def _write(file: IO[bytes]) -> Manifest:
    checksums, tables, files, missing = {}, {}, set[str](), []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, chunks: Iterable[bytes]) -> int:
            digest, count = hashlib.sha256(), 0
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    digest.update(chunk)
                    count += 1
            checksums[name] = digest.hexdigest()
            return count

        add(SECRET, [settings.SECRET_KEY.encode()])
        with _snapshot() as alias:
            made, steps = timezone.now(), _applied(alias)
            for model in schema.models_after(steps):
                name = model._meta.db_table
                tables[name] = Table(
                    [str(field.column) for field in rows.fields_of(model)],
                    add(table_member(name), rows.read(model, alias, files)),
                    schema.last_id(connections[alias], model),
                )
        for name in sorted(files):
            try:
                stored = storages["default"].open(name)
            except FileNotFoundError:
                missing.append(name)
                continue
            with stored:
                add(file_member(name), stored.chunks(1 << 20))
        count = len(files) - len(missing)
        release = version("mlrounds")
        manifest = Manifest(FORMAT, release, made, steps, tables, checksums, count, missing)
        archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    return manifest


@contextmanager
def _snapshot() -> Iterator[str]:
    """The alias of a database that stands still, while the site goes on writing."""
    if connection.vendor == "sqlite":
        # Without a write-ahead log, a long read would stop every writer. A copy is quick.
        with sqlite.scratch_file() as path:
            sqlite.copy_site_to(path)
            with sqlite.opened_as("snapshot", path):
                yield "snapshot"
        return
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield DEFAULT_DB_ALIAS


def _applied(alias: str) -> list[schema.Step]:
    steps = sorted(MigrationRecorder(connections[alias]).applied_migrations())
    if not steps:
        raise Refused(
            f"There is no site to back up in {connection.settings_dict['NAME']}. "
            "Give this command the same MLROUNDS_DATA_DIR and DATABASE_URL as the site."
        )
    if later := schema.unknown(steps):
        raise Refused(
            f"A newer ML Rounds has migrated this database ({later[0]}). "
            "Make the backup with that release."
        )
    return steps
