"""From uploads or a frame to a reading."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from diagnostics.errors import Refused
from diagnostics.progress import Progress, between, silent
from diagnostics.reading.opening import open_sheet
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.records import sheet_of_frame
from diagnostics.reading.result import Reading, Upload
from diagnostics.reading.sheet import Sheet
from diagnostics.reading.stacking import stack

_AUTOMATIC = ReadOptions()
_PARTS = ("train", "train_dev", "dev", "test")


def read_file(
    path: Path,
    options: ReadOptions = _AUTOMATIC,
    *,
    name: str | None = None,
    progress: Progress = silent,
) -> Reading:
    return read_files([Upload(path, name, options)], progress=progress)


def read_files(uploads: Sequence[Upload], *, progress: Progress = silent) -> Reading:
    """Rows keep their ids when options change, and when uploads are added at the end."""
    if not uploads:
        raise Refused("There is no file to read.", field="file")
    uploads = [replace(each, name=each.name or Path(each.path).name) for each in uploads]
    sheets, share = [], 0.6 / len(uploads)
    for at, upload in enumerate(uploads):
        try:
            sheets.append(_open(upload, between(progress, at * share, (at + 1) * share)))
        except Refused as refusal:
            if len(uploads) == 1:
                raise
            raise Refused(f"{upload.name}: {refusal.message}", field=refusal.field) from refusal
    return stack(uploads, sheets, between(progress, 0.6, 1))


def read_frame(frame: pd.DataFrame, options: ReadOptions = _AUTOMATIC) -> Reading:
    """Typed by the same rules as a file. A row's id is its position."""
    return stack([Upload(Path(), options=options)], [sheet_of_frame(frame, options)], silent)


def _open(upload: Upload, progress: Progress) -> Sheet:
    if upload.part and upload.part not in _PARTS:
        raise Refused(f"A part is one of {', '.join(_PARTS)}, not “{upload.part}”.", field="part")
    progress(0, f"Reading {upload.name}")
    try:
        file = Path(upload.path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise Refused(
            f"“{upload.name}” cannot be opened: {error.strerror}.", field="file"
        ) from error
    with file:
        return open_sheet(file, upload.name or "", upload.options, progress)
