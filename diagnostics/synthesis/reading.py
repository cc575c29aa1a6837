"""Reads a zip of background images."""

import zipfile
from pathlib import Path

import numpy as np

from diagnostics import images, limits
from diagnostics.errors import Refused
from diagnostics.phrases import counted, quoted
from diagnostics.progress import Progress, silent
from diagnostics.reading.archives import Archive
from diagnostics.reading.pictures import add_images
from diagnostics.reading.sheet import Sheet
from diagnostics.synthesis.pool import FEWEST, Backgrounds


def read_pool(path: Path, progress: Progress = silent) -> tuple[Backgrounds, list[str]]:
    """The distinct images in any of its folders, and notes on what was left out."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise _refusal(f"The backgrounds cannot be opened: {error.strerror}.") from error
    with file:
        check_size(path.stat().st_size)
        if file.read(2) != b"PK" and not zipfile.is_zipfile(file):
            raise _refusal("The backgrounds must be a zip of images, and this is not a zip.")
        archive = Archive(file)
        photos = [name for name in archive.names if name.lower().endswith(images.SUFFIXES)]
        if not photos:
            raise _refusal("The zip of backgrounds holds no images.")
        if len(photos) > limits.BACKGROUNDS:
            raise _refusal(
                f"There are {len(photos):,} backgrounds; the limit is {limits.BACKGROUNDS:,}."
            )
        sheet = Sheet({}, np.arange(len(photos)))
        add_images(sheet, archive, list(photos), progress)
    read: list[bytes] = [cell.as_py() for cell in sheet.columns["image"]]
    # A repeat could fall on both sides, and hide that the pool was memorised.
    pool = tuple(dict.fromkeys(read))
    if repeats := len(read) - len(pool):
        sheet.notes.append(f"Left out {counted(repeats, 'image')} that the zip holds already.")
    if others := sorted(set(archive.names) - set(photos)):
        sheet.notes.append(f"Left out files that are not images: {quoted(*others)}.")
    if len(pool) < FEWEST:
        need = f"A pool needs at least {FEWEST} different images, and this has {len(pool)}."
        raise _refusal(" ".join([need, *sheet.notes]))
    return pool, sheet.notes


def check_size(size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise _refusal(f"The zip is over the limit of {limits.ARCHIVE_BYTES // limits.GB} GB.")


def _refusal(message: str) -> Refused:
    return Refused(message, field="file")
