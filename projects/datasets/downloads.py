"""A dataset as files to take away, with row ids and parts, and without sealed labels."""

import io
import tempfile
import zipfile
from typing import IO, Literal

import pandas as pd
import pyarrow as pa
from django.core.exceptions import PermissionDenied
from django.http import FileResponse
from django.utils.text import slugify

from diagnostics.reading.sheet import unused_name
from projects.datasets.actions import require_read
from projects.datasets.browsing import parts_of
from projects.datasets.models import Dataset, Split, Upload
from projects.datasets.seal import holds_sealed_labels, visible_table
from projects.web.spreadsheets import write_csv

Format = Literal["csv", "parquet"]


def as_frame(dataset: Dataset, split: Split | None) -> pd.DataFrame:
    """The row's id comes first and then, given a split, its part."""
    frame = visible_table(dataset).frame[[it.name for it in dataset.shown_columns]]
    ids = frame.index.to_numpy()
    if split:
        # Plain text, so that a notebook sees no category for a part that the split lacks.
        parts = pa.array(parts_of(split, ids)).dictionary_decode().to_pandas().array
        frame.insert(0, unused_name("part", set(frame.columns)), parts)
    frame.insert(0, unused_name("row_id", set(frame.columns)), ids)
    return frame


def suffix_of(dataset: Dataset, format: Format) -> str:
    return "zip" if format == "csv" and dataset.image_column else format


def write_rows(dataset: Dataset, split: Split | None, format: Format, file: IO[bytes]) -> None:
    frame = as_frame(dataset, split)
    if format == "parquet":
        frame.to_parquet(file, index=False)
    elif dataset.image_column:
        _write_archive(frame, dataset.image_column, file)
    else:
        write_csv(frame, file)


def download(dataset: Dataset, split: Split | None, format: Format) -> FileResponse:
    require_read(dataset)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write_rows(dataset, split, format, file)
    suffix = suffix_of(dataset, format)
    file.seek(0)
    name = slugify(dataset.name.rpartition(".")[0]) or "data"
    return FileResponse(file, as_attachment=True, filename=f"{name}-v{dataset.version}.{suffix}")


def download_original(upload: Upload) -> FileResponse:
    if holds_sealed_labels(upload):
        raise PermissionDenied("The file as it was sent holds the sealed test labels.")
    return FileResponse(
        upload.file.open("rb"),
        as_attachment=True,
        filename=upload.name,
        content_type="application/octet-stream",
    )


def _write_archive(frame: pd.DataFrame, column: str, file: IO[bytes]) -> None:
    """Images beside a table of their names, which is a form that the reader accepts."""
    images = frame[column].dropna()
    names = pd.Series([f"images/{id}.jpg" for id in images.index], images.index)
    table = io.BytesIO()
    write_csv(frame.assign(**{column: names}), table)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("rows.csv", table.getvalue())
        for name, image in zip(names, images, strict=True):
            archive.writestr(name, image)
