"""Labelled live rows as a file that the table reader stacks under a dataset's own."""

import base64
import io
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from diagnostics.columns import Cell, Column
from diagnostics.drift.labelled import Label
from diagnostics.drift.traits import Reader
from diagnostics.predictor.cells import read_date


def as_upload(
    columns: Sequence[Column],
    reader: Reader,
    rows: Sequence[Mapping[str, Cell]],
    labels: Sequence[Label],
    names: Sequence[str],
) -> tuple[bytes, str]:
    """The file and its suffix. It has all of `columns`, blank where the model reads none.

    `names` tell the rows apart. They become the images' file names.
    """
    cells: dict[str, list[Any]] = {column.name: [None] * len(rows) for column in columns}
    for column in reader.inputs:
        values = reader.tidy(column, [row.get(column.name) for row in rows])
        if column.type == "date":
            values = [None if it is None else read_date(column, it) for it in values]
        cells[column.name] = [float(it) if type(it) is int else it for it in values]
    for name in reader.target.columns:
        marks = [it.get(name) if isinstance(it, dict) else it for it in labels]
        cells[name] = marks
    image = next((column.name for column in columns if column.type == "image"), None)
    if image is None:
        return _parquet(cells), ".parquet"
    pictures, files = cells.pop(image), [f"live/{name}.jpg" for name in names]
    cells[next(column.name for column in columns if column.type == "id")] = files
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("labels.parquet", _parquet(cells))
        for file, picture in zip(files, pictures, strict=True):
            if picture:
                archive.writestr(file, base64.b64decode(picture))
    return packed.getvalue(), ".zip"


def _parquet(cells: Mapping[str, list[Any]]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.table(dict(cells)), file)
    return file.getvalue()
