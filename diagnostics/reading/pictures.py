"""Archives of images: a folder for each class, or a table that names the files."""

import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from diagnostics import images, limits
from diagnostics.errors import Refused
from diagnostics.phrases import counted, quoted
from diagnostics.progress import Progress
from diagnostics.reading.archives import Archive
from diagnostics.reading.sheet import BLANK, Sheet, unused_name

_PART_FOLDERS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# Enough of a file to hold its dimensions, after a camera's metadata.
_HEADER_BYTES = 131_072


def check_count(photos: list[str]) -> None:
    if len(photos) > limits.IMAGES:
        raise Refused(
            f"There are {len(photos):,} images; the limit is {limits.IMAGES:,}.", field="file"
        )


def read_folders(
    archive: Archive, photos: list[str], progress: Progress, unlabelled: bool
) -> Sheet:
    if unlabelled:
        files = {"file": pa.chunked_array([photos], pa.string())}
        sheet = Sheet(files, np.arange(len(photos)), types={"file": "id"})
        add_images(sheet, archive, list(photos), progress)
        return sheet
    folders = [name.split("/")[:-1] for name in photos]
    if not any(folders):
        raise Refused(
            "The images have no labels. Put them in one folder for each class, "
            "or add a table with a column of their file names.",
            field="file",
        )
    folders = _unwrapped(folders)
    parts = [_PART_FOLDERS.get(path[0].lower()) if path else None for path in folders]
    # "train" is also a thing that people photograph, so all the folders have to agree.
    in_parts = all(parts) and any(len(path) > 1 for path in folders)
    labels = ["".join(path[in_parts:][:1]) for path in folders]
    texts = {"label": labels, "file": photos} | ({"part": parts} if in_parts else {})
    sheet = Sheet(
        {name: pa.chunked_array([cells], pa.string()) for name, cells in texts.items()},
        np.arange(len(photos)),
        notes=["Each image is labelled with the name of its folder."],
        types={"label": "category", "file": "id"},
        part_column="part" if in_parts else None,
    )
    if loose := [name for name, label in zip(photos, labels, strict=True) if not label]:
        sheet.notes.append(f"No class folder holds {quoted(*loose)}, so the label is missing.")
    if others := sorted(set(archive.names) - set(photos)):
        sheet.notes.append(f"Files that are not images: {quoted(*others)}.")
    add_images(sheet, archive, list(photos), progress)
    return sheet


def attach_images(sheet: Sheet, archive: Archive, photos: list[str], progress: Progress) -> bool:
    """Add each row's image, if a column of the table names the files."""
    known = _spellings(photos)
    best: list[str | None] = []
    named, most = "", 0
    for name, cells in sheet.columns.items():
        found = [_look_up(str(cell), known) for cell in cells.slice(0, limits.IMAGES).to_pylist()]
        # A row counter matches "1.jpg" too, so a column with whole file names goes first.
        whole = str(cells[0]).lower().endswith(images.SUFFIXES)
        if (matches := len(set(found) - {None}) * (1 + whole)) > most:
            best, named, most = found, name, matches
    if 2 * len(set(best) - {None}) < min(len(photos), len(sheet.places)):
        return False
    if len(sheet.places) > limits.IMAGES:
        raise Refused(f"The table lists over {limits.IMAGES:,} images, the limit.", field="file")
    written = sheet.columns[named].to_pylist()
    if absent := [str(cell) for cell, path in zip(written, best, strict=True) if path is None]:
        sheet.notes.append(
            f"Left out {counted(len(absent), 'row')} that no one image matches: {quoted(*absent)}."
        )
    if unlisted := sorted(set(photos) - set(best)):
        sheet.notes.append(
            f"Left out {counted(len(unlisted), 'image')} not in the table: {quoted(*unlisted)}."
        )
    if "image" in sheet.columns:
        fresh = unused_name("file" if named == "image" else "image", set(sheet.columns))
        sheet.columns = {fresh if k == "image" else k: v for k, v in sheet.columns.items()}
        named = fresh if named == "image" else named
    sheet.types[named] = "id"
    add_images(sheet, archive, best, progress)
    return True


def _unwrapped(folders: list[list[str]]) -> list[list[str]]:
    """Without the folders that wrap everything. A lone class keeps its name."""
    while len({tuple(path[:1]) for path in folders}) == 1 and max(map(len, folders)) > 1:
        folders = [path[1:] for path in folders]
    return folders


def _spellings(photos: list[str]) -> dict[str, str | None]:
    """Each way that a table might name a file. None where it would fit several."""
    known: dict[str, str | None] = {}
    for path in photos:
        parts = path.casefold().split("/")
        for start in range(len(parts)):
            ending = "/".join(parts[start:])
            for spelling in (ending, ending.rpartition(".")[0]):
                known[spelling] = None if spelling in known else path
    return known


def _look_up(cell: str, known: dict[str, str | None]) -> str | None:
    parts = unicodedata.normalize("NFC", cell.strip(BLANK)).casefold().replace("\\", "/").split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((known[ending] for ending in endings if ending in known), None)


def add_images(sheet: Sheet, archive: Archive, paths: list[str | None], progress: Progress) -> None:
    wanted = list(dict.fromkeys(filter(None, paths)))
    for path in wanted:
        _check_size(archive, path)

    def decode(path: str) -> bytes | Refused:
        try:
            return images.normalise(archive.read(path))
        except Refused as refusal:
            return Refused(refusal.message)

    decoded: dict[str | None, bytes] = {}
    broken: dict[str, str] = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for done, (path, image) in enumerate(zip(wanted, pool.map(decode, wanted), strict=True)):
            if isinstance(image, Refused):
                broken[path] = image.message
            else:
                decoded[path] = image
            if done % 50 == 0:
                progress(done / len(wanted), "Reading images")
    if not decoded:
        cause = f"{quoted(wanted[0])}: {broken[wanted[0]]}"
        raise Refused(f"None of the images can be read. {cause}", field="file")
    if broken:
        sheet.notes.append(
            f"Left out {counted(len(broken), 'image')} that cannot be read: {quoted(*broken)}."
        )
    kept = np.array([path in decoded for path in paths])
    cells = [decoded[path] for path in paths if path in decoded]
    sheet.columns = {"image": pa.chunked_array([cells], pa.large_binary())} | {
        name: column.filter(kept) for name, column in sheet.columns.items()
    }
    sheet.places, sheet.format = sheet.places[kept], "images"


def _check_size(archive: Archive, path: str) -> None:
    try:
        if archive.size(path) > limits.IMAGE_BYTES:
            raise Refused(f"The image is over the limit of {limits.IMAGE_BYTES // limits.MB} MB.")
        images.check_size(archive.read(path, _HEADER_BYTES))
    except Refused as refusal:
        raise Refused(f"“{path}”: {refusal.message}", field="file") from refusal
