"""Recognise a file by its content, unwrap it, and hand it to the reader of its format."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO

from diagnostics import images, limits
from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.progress import Progress
from diagnostics.reading import pictures
from diagnostics.reading.archives import Archive, unpacking
from diagnostics.reading.blocks import text_of
from diagnostics.reading.delimited import read_delimited, to_utf8
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.records import read_json, read_parquet
from diagnostics.reading.sheet import Sheet
from diagnostics.reading.workbooks import read_workbook

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".test", ".dat", ".json", ".jsonl", ".ndjson"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".gz", ".bz2", ".xz"),
)
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    **{b"BZh%d1AY" % level: bz2.BZ2File for level in range(1, 10)},
    b"\xfd7zXZ": lzma.LZMAFile,
}
_OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a single image",
    rb"Rar!\x1a|7z\xbc\xaf|(?s:.{257})ustar": "an archive of another kind than zip",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code when opened",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer to the data, not the data",
}
_ABOUT = re.compile(r"readme|licen[cs]e|citation|description|sample_?submission", re.IGNORECASE)
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*(\{|\[|\]\s*$))')
_DEEPEST = 3


def open_sheet(
    file: IO[bytes], name: str, options: ReadOptions, progress: Progress, depth: int = 0
) -> Sheet:
    if depth > _DEEPEST:
        raise Refused("The file is an archive inside too many others.", field="file")
    if not (size := file.seek(0, io.SEEK_END)):
        raise Refused("The file is empty.", field="file")
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if size > limits.ARCHIVE_BYTES:
            limit = limits.ARCHIVE_BYTES // limits.GB
            raise Refused(f"The archive is over the limit of {limit} GB.", field="file")
        if not (archive := Archive(file)).is_workbook:
            return _open_archive(archive, options, progress, depth)
        file.seek(0)
    _check_table_bytes(size)
    for magic, opener in _COMPRESSED.items():
        if start.startswith(magic):
            with unpacking():
                inner = io.BytesIO(opener(file).read(limits.TABLE_BYTES + 1))
            return open_sheet(inner, PurePosixPath(name).stem, options, progress, depth + 1)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file.read(), options)
    if start.startswith((b"PAR1\x15", b"PARE")) and b"\n" not in start[:5] and b"\0" in start:
        return read_parquet(file.read(), options)
    for pattern, what in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise Refused(f"This is {what}. Upload a table, or a zip of images.", field="file")
    return _open_text(file, name, options)


def _open_text(file: IO[bytes], name: str, options: ReadOptions) -> Sheet:
    data, encoding = to_utf8(text_of(file), options.encoding)
    file.close()
    if not re.search(rb"[^\s,;]", data):
        raise Refused("The file is empty.", field="file")
    named_json = name.lower().endswith((".json", ".jsonl", ".ndjson"))
    if options.separator is None and (named_json or _JSON_START.match(data)):
        sheet = read_json(data[:], options)
    else:
        only_copy = [data]
        del data
        sheet = read_delimited(only_copy.pop, options)
    sheet.decided = sheet.decided.updated(ReadOptions(encoding=encoding))
    if not encoding.startswith("utf-8"):
        sheet.notes.insert(0, f"The text is encoded as {encoding}.")
    return sheet


def _open_archive(archive: Archive, options: ReadOptions, progress: Progress, depth: int) -> Sheet:
    photos = [name for name in archive.names if name.lower().endswith(images.SUFFIXES)]
    tables = [name for name in archive.names if name.lower().endswith(TABLE_SUFFIXES)]
    if not photos and not tables and len(archive.names) == 1:
        tables = archive.names
    tables.sort(key=lambda name: (bool(_ABOUT.search(name)), -archive.size(name)))
    if not photos and not tables:
        raise Refused("The archive holds no table and no images.", field="file")
    if options.member is not None and options.member not in tables:
        raise Refused(f"The archive has no table “{options.member}”.", field="member")
    pictures.check_count(photos)

    def open_member(member: str) -> Sheet:
        _check_table_bytes(archive.size(member))
        file = io.BytesIO(archive.read(member))
        sheet = open_sheet(file, member, options, progress, depth + 1)
        sheet.decided = sheet.decided.updated(ReadOptions(member=member))
        sheet.members = tuple(tables)
        others = [name for name in tables if name != member]
        left_out = f" and left out {quoted(*others)}" if others else ""
        sheet.notes.insert(0, f"Read “{member}” from the archive{left_out}.")
        return sheet

    candidates = [options.member] if options.member else tables
    if not photos:
        return open_member(candidates[0])
    unread = []
    for member in [name for name in candidates if options.member or not _ABOUT.search(name)][:5]:
        try:
            sheet = open_member(member)
        except Refused as refusal:
            if options.member:
                raise
            unread.append(f"Left out “{member}”: {refusal.message}")
            continue
        if pictures.attach_images(sheet, archive, photos, progress):
            return sheet
        # A figure or two beside a table do not make it a set of images.
        if options.member or len(photos) < min(10, len(sheet.places)):
            return sheet
        unread.append(f"Left out “{member}”, because no column of it names the images.")
    sheet = pictures.read_folders(archive, photos, progress, bool(options.unlabelled))
    sheet.notes += unread
    return sheet


def _check_table_bytes(size: int) -> None:
    if size > limits.TABLE_BYTES:
        limit = limits.TABLE_BYTES // limits.MB
        raise Refused(f"The table is over the limit of {limit:,} MB, unpacked.", field="file")
