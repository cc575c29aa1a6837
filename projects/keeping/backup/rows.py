"""A row as a line of JSON that means the same to SQLite and to Postgres."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import F, Field, FileField, JSONField, Model, TextField
from django.db.models.functions import Cast

# Few, because one row of traffic can hold megabytes.
_BATCH = 100
# SQLite stores NULs and half characters. Postgres refuses them.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def fields_of(model: type[Model]) -> list["Field[Any, Any]"]:
    return [field for field in model._meta.local_fields if field.concrete]


def read(model: type[Model], alias: str, files: set[str]) -> Iterator[bytes]:
    """Adds the files that the rows name to `files`."""
    fields = fields_of(model)
    naming = [at for at, field in enumerate(fields) if isinstance(field, FileField)]
    # JSON goes as its text, which keeps its null apart from an empty cell.
    cells = [
        Cast(it.attname, TextField()) if isinstance(it, JSONField) else F(it.attname)
        for it in fields
    ]
    for row in model._base_manager.using(alias).order_by("pk").values_list(*cells).iterator(_BATCH):
        files.update(row[at] for at in naming if row[at])
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


class Loader:
    """Inserts rows by plain SQL, since saving a model would stamp it with the present time."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        self._database = connections[DEFAULT_DB_ALIAS]
        self._renamed = renamed
        # By column, the cells that Postgres could not hold as they were.
        self.altered = Counter[str]()

    def load(self, model: type[Model], columns: list[str], lines: Iterable[bytes]) -> None:
        known, quote = {it.column: it for it in fields_of(model)}, self._database.ops.quote_name
        fields = [known[column] for column in columns]
        insert = (
            f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) "
            f"VALUES ({', '.join(['%s'] * len(columns))})"
        )
        rows = (list(map(self._cell, fields, json.loads(line))) for line in lines)
        with self._database.cursor() as cursor:
            while batch := list(islice(rows, _BATCH)):
                cursor.executemany(insert, batch)

    def _cell(self, field: "Field[Any, Any]", value: Any) -> Any:
        if isinstance(field, FileField):
            return self._renamed.get(value, value)
        if isinstance(value, str) and self._database.vendor == "postgresql":
            value = self._fitted(field, value)
        if isinstance(field, JSONField):
            return value
        return field.get_db_prep_save(field.to_python(value), self._database)

    def _fitted(self, field: "Field[Any, Any]", text: str) -> str:
        if not isinstance(field, JSONField):
            # SQLite does not enforce a length.
            is_bounded = (field.db_type(self._database) or "").startswith("varchar")
            fitted = _cleaned(text)[: field.max_length if is_bounded else None]
        elif "\\u" in text and (clean := _cleaned(value := json.loads(text))) != value:
            fitted = json.dumps(clean)
        else:
            return text
        if fitted != text:
            self.altered[f"{field.model._meta.db_table}.{field.column}"] += 1
        return str(fitted)


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value
