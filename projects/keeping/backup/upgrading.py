"""The backup that is taken before a SQLite database is migrated."""

from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from diagnostics.errors import Refused
from projects.keeping.backup.writing import back_up

KEPT = 3


def back_up_before_migrating(*, going_back: bool = False) -> Path | None:
    """None for Postgres, for a new database, and when there is nothing to migrate."""
    if connection.vendor != "sqlite":
        return None
    executor = MigrationExecutor(connection)
    applied = executor.loader.applied_migrations
    pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    if not applied or not (pending or going_back):
        return None
    folder: Path = settings.DATA_DIR / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    # Named for the schema, so that retrying a failed upgrade does not push out the good backup.
    path = folder / f"before-migrating-{len(applied)}.zip"
    try:
        back_up(path)
    except Refused as refusal:
        raise Refused(
            f"The database was not migrated. {refusal.message} "
            "To migrate without a backup, run `mlrounds migrate --no-backup`."
        ) from refusal
    for old in sorted(folder.glob("before-migrating-*.zip"), key=_made)[:-KEPT]:
        old.unlink()
    return path


def _made(path: Path) -> float:
    return path.stat().st_mtime
