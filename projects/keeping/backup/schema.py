"""The tables as they stood after some set of migrations, which need not be today's."""

from collections.abc import Collection

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Model

Step = tuple[str, str]

# Migrating fills these in, and nothing else refers to them.
DERIVED = ("auth", "contenttypes")


def unknown(steps: Collection[Step]) -> list[str]:
    """Those of a later release."""
    loader = MigrationLoader(None)
    known = {*loader.graph.nodes, *(it for m in loader.replacements.values() for it in m.replaces)}
    return [".".join(step) for step in steps if step not in known]


def models_after(steps: Collection[Step]) -> list[type[Model]]:
    loader = MigrationLoader(None)
    state = loader.project_state([step for step in steps if step in loader.graph.nodes])
    models = state.apps.get_models(include_auto_created=True)
    return [it for it in models if it._meta.app_label not in DERIVED and not it._meta.proxy]


def migrate_to(steps: Collection[Step]) -> None:
    """From a database with no tables."""
    executor = MigrationExecutor(connections[DEFAULT_DB_ALIAS])
    whole: list[tuple[Migration, bool]] = executor.migration_plan(
        executor.loader.graph.leaf_nodes()
    )
    executor.migrate(None, [it for it in whole if (it[0].app_label, it[0].name) in steps])


def last_id(database: BaseDatabaseWrapper, model: type[Model]) -> int:
    if not isinstance(key := model._meta.pk, AutoField):
        return 0
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            query = "SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s"
            cursor.execute(query, [model._meta.db_table])
        else:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)"
            cursor.execute(query, [model._meta.db_table, key.column])
        return int(cursor.fetchone()[0] or 0)


def set_last_id(database: BaseDatabaseWrapper, model: type[Model], last: int) -> None:
    if not last:
        return
    table = model._meta.db_table
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(query, [table, model._meta.pk.column, last])
