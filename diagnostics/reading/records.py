"""Formats that name their own columns: Parquet, JSON and data frames."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.phrases import counted
from diagnostics.reading.layout import find_table
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.result import Format
from diagnostics.reading.sheet import Grid, Sheet, check_padding, check_size, column_names

_NOT_A_TABLE = "The JSON holds no table. Use a list of objects, with one object for each row."


def read_parquet(data: bytes, options: ReadOptions) -> Sheet:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_size(about.num_rows, len(file.schema_arrow))
        unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        if unpacked > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES // limits.GB
            raise Refused(f"Unpacked, the table is over the limit of {limit} GB.", field="file")
        table = file.read()
        # Arrow takes a file's word for it that its text is UTF-8.
        table.validate(full=True)
        # pandas stores the row labels of a filtered frame under such a name.
        kept = [at for at, name in enumerate(table.column_names) if "__index_level_" not in name]
        columns = [_from_arrow(table.column(at)) for at in kept]
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = "encrypted" if data.startswith(b"PARE") else f"damaged: {error}"
        raise Refused(f"The Parquet file is {cause.rstrip('.')}.", field="file") from error
    return _sheet([table.field(at).name for at in kept], columns, "parquet", options)


def sheet_of_frame(frame: pd.DataFrame, options: ReadOptions) -> Sheet:
    check_size(*frame.shape)
    columns = []
    for _, values in frame.items():
        try:
            columns.append(_from_arrow(pa.chunked_array([pa.array(values, from_pandas=True)])))
        except (pa.ArrowException, OverflowError, TypeError):
            columns.append(_from_python(values.astype(object).where(values.notna(), None)))
    return _sheet([str(name) for name in frame.columns], columns, "frame", options)


def read_json(data: bytes, options: ReadOptions) -> Sheet:
    try:
        return _read_records(_json_records(data), options)
    except json.JSONDecodeError as error:
        raise Refused(f"The JSON is damaged: {error}.", field="file") from error
    except (RecursionError, TypeError, ValueError) as error:
        raise Refused(f"The JSON cannot be read: {error}.", field="file") from error


def _json_records(data: bytes) -> Iterable[Any]:
    data = data.replace(b"\r", b"\n") if b"\n" not in data else data
    lines = io.BytesIO(data.strip())
    try:
        json.loads(lines.readline())
    except json.JSONDecodeError:
        return _rows_within(json.loads(data))
    return _json_lines(data) if lines.read(1) else _rows_within(json.loads(data))


def _json_lines(data: bytes) -> Iterator[Any]:
    for number, line in enumerate(io.BytesIO(data), 1):
        try:
            if line.strip():
                yield json.loads(line)
        except json.JSONDecodeError as error:
            message = f"The JSON on line {number:,} is damaged: {error.msg}."
            raise Refused(message, field="file") from error


def _rows_within(document: Any) -> Iterable[Any]:
    """A list of rows, one wrapped in an object, or any of the layouts that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value]
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return (dict(zip(map(str, names), row, strict=True)) for row in rows)
    if nested := [rows for rows in lists if isinstance(rows[0], dict)]:
        return max(nested, key=len)
    if lists and len(lists) == len(values):
        if len({len(column) for column in lists}) > 1:
            raise Refused("The JSON's columns differ in length.", field="file")
        return (dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True))
    if values and all(isinstance(value, dict) for value in values):
        if not all(key.isdecimal() for key in values[0]):
            return values
        labels = dict.fromkeys(label for column in values for label in column)
        return ({name: cells.get(label) for name, cells in document.items()} for label in labels)
    inner = [value for value in values if isinstance(value, dict)]
    return _rows_within(inner[0]) if len(inner) == 1 and len(values) < 4 else [document]


def _read_records(records: Iterable[Any], options: ReadOptions) -> Sheet:
    columns: dict[str, list[str]] = {}
    lists: list[list[str]] = []
    rows = written = 0
    for record in records:
        if isinstance(record, list) and not rows:
            lists.append([_json_text(cell) for cell in record])
        elif isinstance(record, dict) and not lists:
            written += len(record)
            check_padding(rows * max(len(columns), len(record)), written)
            for name, value in record.items():
                cells = columns.setdefault(name, [])
                cells.extend([""] * (rows - len(cells)))
                cells.append(_json_text(value))
            rows += 1
        else:
            raise Refused(_NOT_A_TABLE, field="file")
        check_size(max(rows, len(lists) - 1), len(columns))
    if lists:
        sheet = find_table(Grid.of(lists), options)
        sheet.format = "json"
        return sheet
    check_padding(rows * len(columns), written)
    padded = [_from_python(cells + [""] * (rows - len(cells))) for cells in columns.values()]
    # Through Arrow, as the cells go, which refuses half a surrogate pair.
    return _sheet(_from_python(columns).to_pylist(), padded, "json", options)


def _json_text(value: object) -> str:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _from_python(values: Iterable[object]) -> pa.ChunkedArray:
    texts = [str(value) if isinstance(value, bool) else _json_text(value) for value in values]
    return pa.chunked_array([pa.array(texts, pa.string())])


def _from_arrow(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As text, like any other file, except that doubles need no round trip."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_float64(column.type):
        return column
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    if pa.types.is_nested(column.type):
        return _from_python(column.to_pylist())
    if isinstance(column.type, pa.BaseExtensionType):
        return _from_python(column.to_pandas().astype("str").fillna(""))
    return column.cast(pa.string()).fill_null("")


def _sheet(
    names: Sequence[str], columns: list[pa.ChunkedArray], format: Format, options: ReadOptions
) -> Sheet:
    rows = len(columns[0]) if columns else 0
    first, last = max(options.first_row or 1, 1), min(options.last_row or rows, rows)
    if last < first:
        raise Refused("The table has no rows of data.", field="file")
    notes = []
    if outside := rows - (last - first + 1):
        notes.append(f"Left out {counted(outside, 'row')} outside rows {first:,} to {last:,}.")
    chosen = [column.slice(first - 1, last - first + 1) for column in columns]
    return Sheet(
        dict(zip(column_names(names, notes), chosen, strict=True)),
        np.arange(first - 1, last),
        format,
        ReadOptions(first_row=first, last_row=last),
        notes,
    )
