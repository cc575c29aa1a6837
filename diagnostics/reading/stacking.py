"""Stack the uploads of one dataset into one table, with an account of what was decided."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.phrases import counted, listed, quoted
from diagnostics.progress import Progress
from diagnostics.reading.column_types import type_columns
from diagnostics.reading.options import ReadOptions, overlay
from diagnostics.reading.result import FileReading, Reading, Upload
from diagnostics.reading.sheet import Sheet, check_size, column_names, unused_name
from diagnostics.reading.typed import Typed
from diagnostics.reading.words import joined
from diagnostics.table import Table

# A row's id is its upload's place in the list, shifted by this, plus its own place in the file.
UPLOAD_SHIFT = 32


def stack(uploads: Sequence[Upload], sheets: Sequence[Sheet], progress: Progress) -> Reading:
    for upload, sheet in zip(uploads, sheets, strict=True):
        if upload.options.names:
            _rename(sheet, upload.options.names)
    names = _align(uploads, sheets)
    check_size(sum(len(sheet.places) for sheet in sheets), len(names))
    if sum(len(sheet.places) for sheet in sheets if sheet.format == "images") > limits.IMAGES:
        raise Refused(f"Together there are over {limits.IMAGES:,} images, the limit.", field="file")
    source = part = None
    if any(upload.source for upload in uploads):
        source = unused_name("source", set(names))
        _tag(source, [upload.source or upload.name or "" for upload in uploads], sheets, names)
    part = next((sheet.part_column for sheet in sheets if sheet.part_column), None)
    if part or any(upload.part for upload in uploads):
        part = part or unused_name("part", set(names))
        parts = [
            upload.part or (None if sheet.part_column else "train")
            for upload, sheet in zip(uploads, sheets, strict=True)
        ]
        _tag(part, parts, sheets, names)

    typed = type_columns(names, sheets, [upload.options for upload in uploads], progress)
    for at, sheet in enumerate(sheets):
        sheet.places += at << UPLOAD_SHIFT
    ids = pd.Index(joined([sheet.places for sheet in sheets]), copy=False)
    frame = pd.DataFrame({name: each.values for name, each in typed.items()}, ids, copy=False)
    files = tuple(
        _file_reading(at, upload, sheet, typed)
        for at, (upload, sheet) in enumerate(zip(uploads, sheets, strict=True))
    )
    return Reading(
        Table(frame, tuple(each.column for each in typed.values())),
        (*_file_notes(uploads, sheets), *_column_notes(typed)),
        tuple(each.question for each in typed.values() if each.question),
        files,
        source,
        part,
    )


def _rename(sheet: Sheet, names: Sequence[str]) -> None:
    if len(names) != len(sheet.columns):
        given, needed = counted(len(names), "name"), counted(len(sheet.columns), "column")
        raise Refused(f"The file has {needed}, but you gave {given}.", field="names")
    new = dict(zip(sheet.columns, column_names(names, sheet.notes), strict=True))
    sheet.columns = {new[name]: cells for name, cells in sheet.columns.items()}
    sheet.types = {new[name]: kind for name, kind in sheet.types.items()}
    sheet.part_column = new.get(sheet.part_column or "")
    sheet.label_column = new.get(sheet.label_column or "")


def _align(uploads: Sequence[Upload], sheets: Sequence[Sheet]) -> list[str]:
    """Match later uploads' columns to earlier ones: by name, or by place without a header."""
    names = dict.fromkeys(sheets[0].columns)
    for upload, sheet in zip(uploads[1:], sheets[1:], strict=True):
        if 0 in (sheet.decided.header_line, sheets[0].decided.header_line):
            if len(sheet.columns) != len(names):
                raise Refused(
                    f"“{upload.name}” has {len(sheet.columns)} columns and “{uploads[0].name}” "
                    f"has {len(names)}. Without a header in both, they cannot be matched.",
                    field="file",
                )
            sheet.columns = dict(zip(names, sheet.columns.values(), strict=True))
        free = {name.casefold(): name for name in names if name not in sheet.columns}
        sheet.columns = {
            name if name in names else free.pop(name.casefold(), name): cells
            for name, cells in sheet.columns.items()
        }
        if not set(names) & set(sheet.columns):
            message = f"“{upload.name}” has no column in common with the earlier uploads."
            raise Refused(message, field="file")
        names |= dict.fromkeys(sheet.columns)
    for sheet in sheets:
        if absent := [name for name in names if name not in sheet.columns]:
            sheet.notes.append(f"This file lacks {quoted(*absent)}, so its rows have gaps there.")
    return list(names)


def _tag(name: str, tags: Sequence[str | None], sheets: Sequence[Sheet], names: list[str]) -> None:
    for tag, sheet in zip(tags, sheets, strict=True):
        sheet.types[name] = "category"
        if tag is not None:
            sheet.columns[name] = pa.chunked_array([pa.repeat(tag, len(sheet.places))])
    if name not in names:
        names.append(name)


def _file_reading(at: int, upload: Upload, sheet: Sheet, typed: dict[str, Typed]) -> FileReading:
    if unknown := [each.name for each in upload.options.columns if each.name not in typed]:
        sheet.notes.append(f"Choices for {quoted(*unknown)} were not used: no column is named so.")
    columns = []
    for name, each in typed.items():
        found = replace(each.decided[at], type=None if each.waits else each.column.type)
        columns.append(overlay(found, upload.options.column(name)))
    decided = upload.options.updated(sheet.decided).updated(ReadOptions(columns=tuple(columns)))
    name, rows = upload.name or "", len(sheet.places)
    return FileReading(name, sheet.format, rows, decided, sheet.sheets, sheet.members)


def _file_notes(uploads: Sequence[Upload], sheets: Sequence[Sheet]) -> list[str]:
    """Each note once, with the files that it is about."""
    files: dict[str, list[str]] = {}
    for upload, sheet in zip(uploads, sheets, strict=True):
        for note in sheet.notes:
            files.setdefault(note, []).append(upload.name or "")
    notes = []
    for note, names in files.items():
        where = "In each file" if len(names) == len(uploads) else listed(names)
        notes.append(f"{where}: {note}" if len(uploads) > 1 else note)
    return notes + _naming_notes(uploads[0], sheets[0])


def _naming_notes(first: Upload, sheet: Sheet) -> list[str]:
    if first.options.names:
        return ["The columns have the names that you gave."]
    if sheet.decided.header_line == 0:
        return ["The columns are named column_1, column_2 and so on."]
    return []


def _column_notes(typed: dict[str, Typed]) -> list[str]:
    found = [decided for each in typed.values() for decided in each.decided]
    notes = []
    if marks := sorted({mark for each in found for mark in each.missing or ()}):
        where = dict.fromkeys(each.name for each in found if each.missing)
        notes.append(f"Read {quoted(*marks)} as missing in {quoted(*where)}.")
    groups = {
        "Read with a decimal comma": [each.name for each in found if each.decimal == ","],
        "Read with the day first": [e.name for e in found if e.date_order == "day-first"],
        "Read with the month first": [e.name for e in found if e.date_order == "month-first"],
        "Identifiers, which models leave out": [
            n for n, e in typed.items() if e.column.type == "id"
        ],
        "Empty in every row": [name for name, each in typed.items() if not each.column.distinct],
    }
    notes += [
        f"{what}: {quoted(*dict.fromkeys(names))}." for what, names in groups.items() if names
    ]
    return notes + [note for each in typed.values() for note in each.notes]
