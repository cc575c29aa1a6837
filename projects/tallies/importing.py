"""Reads a filled-in spreadsheet as one reviewer's marks: all of it, or nothing."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.reading import ColumnOptions, ReadOptions, read_file
from diagnostics.reading.marks import GAPS
from projects.accounts.models import User
from projects.tallies.categories import Scheme, add_category, name_key
from projects.tallies.marking import Opinion, Stale, save_mark
from projects.tallies.models import Item, Mark, Tally
from projects.tallies.sheets import CATEGORY, MARKED_BY, RESERVED, ROW_ID, VERSION
from projects.teams.access import require
from projects.web.spreadsheets import as_typed

_NUMBERS = ("example", "image", "item", "number", "#")
_NOTES = ("notes", "note", "comments", "comment", "remarks")
_TOTALS = re.compile(r"\b(totals?|sum|share|count|percent)\b|%", re.IGNORECASE)
_YES = frozenset(("1", "1.0", "x", "y", "yes", "true", "✓", "✔", "✔️", "✅", "☑", "√"))
_NO = frozenset(("", "0", "0.0", "n", "no", "false", "-", "☐"))

# One line of the sheet, by heading.
Line = dict[str, str]


@dataclass(frozen=True)
class Imported:
    marks: int
    new_categories: list[str]
    # Lines that show other people's marks. Taking them would count one opinion twice.
    others: int
    # New columns that hold words, and so are not categories.
    left_out: list[str]


def import_sheet(tally: Tally, file: "UploadedFile[bytes]", *, by: User) -> Imported:
    require(by, tally.project, "review")
    lines = _read(file)
    headings = {name_key(heading): heading for heading in lines[0]} if lines else {}
    key = next((headings[name] for name in _NUMBERS if name in headings), None)
    if key is None:
        raise Refused(
            "The sheet needs a column “Example”, with each example's number.", field="file"
        )
    notes = next((headings[name] for name in _NOTES if name in headings), None)
    columns = [
        it for name, it in headings.items() if name not in RESERVED and it not in (key, notes)
    ]
    lines, known = _without_totals(lines, key, columns), Scheme.of(tally)
    left_out = [
        it for it in columns if not known.find(it.removesuffix(CATEGORY)) and _is_prose(lines, it)
    ]
    columns = [it for it in columns if it not in left_out]
    own = [line for line in lines if line.get(MARKED_BY, "") in ("", str(by))]
    filled = [line for line in own if any(line[it] for it in (*columns, notes) if it)]
    if len({_whole(line[key]) for line in filled}) < len(filled):
        raise Refused("An example is on more than one line of the sheet.", field="file")

    items = {item.number: item for item in tally.items.defer("stored_example")}
    with transaction.atomic():
        known, names = Scheme.of(tally), {it: it.removesuffix(CATEGORY) for it in columns}
        new = [name for name in names.values() if not known.find(name)]
        for name in new:
            add_category(tally, name, by=by)
        scheme = Scheme.of(tally)
        ids = dict(zip(names, scheme.ids_of(names.values()), strict=True))
        absent = [category for category in scheme.tickable if category.pk not in ids.values()]
        # The sheet says nothing about a category that it has no column for.
        edition = min((category.since - 1 for category in absent), default=tally.edition)
        if edition < max((it.since for it in scheme.tickable if it not in absent), default=0):
            raise Refused(f"The sheet has no column for the category “{absent[0]}”.", field="file")
        marks = {mark.item_id: mark for mark in Mark.objects.filter(item__tally=tally, by=by)}
        for line in filled:
            item = _item(items, line, key)
            ticks = [ids[column] for column in columns if _is_ticked(line, column, item)]
            had = marks.get(item.pk)
            kept = [it for it in scheme.resolve(had.ticks if had else ()) if it not in ids.values()]
            opinion = Opinion(
                ticks + kept,
                line[notes] if notes else None,
                _whole(line.get(VERSION, "")),
                max(edition, had.edition if had else 0),
            )
            try:
                save_mark(item, opinion, scheme, by=by)
            except Stale as stale:
                message = f"{item} is out of date in this sheet. {stale.message} Clear its "
                raise Refused(f"{message}“{VERSION}” to replace that.", field="file") from stale
    return Imported(len(filled), new, len(lines) - len(own), left_out)


def _read(file: "UploadedFile[bytes]") -> list[Line]:
    if (file.size or 0) > limits.TALLY_SHEET_BYTES:
        limit = limits.TALLY_SHEET_BYTES // limits.MB
        raise Refused(f"The limit for a tally's sheet is {limit} MB.", field="file")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sheet")
        path.write_bytes(file.read())
        # Read twice: first for the names, then with every column as text, just as it was typed.
        names = [column.name for column in read_file(path, name=file.name).table.columns]
        as_text = ReadOptions(
            columns=tuple(ColumnOptions(name, "text", not_missing=(*GAPS, "NA")) for name in names)
        )
        frame = read_file(path, as_text, name=file.name).table.frame.fillna("")
    ours = {name_key(heading): heading for heading in (ROW_ID, MARKED_BY, VERSION)}
    headings = [ours.get(name_key(name), as_typed(name)) for name in names]
    return [
        {name: as_typed(cell).strip() for name, cell in zip(headings, row, strict=True)}
        for row in frame.to_numpy().tolist()
    ]


def _without_totals(lines: list[Line], key: str, columns: list[str]) -> list[Line]:
    """Totals say what they are, or come last. Any other line with a tick needs its number."""
    numbered = [at for at, line in enumerate(lines) if _whole(line[key]) is not None]
    for at, line in enumerate(lines):
        if _whole(line[key]) is not None or _TOTALS.search(line[key]):
            continue
        comes_last = numbered and at > numbered[-1] and not re.search(r"\d", line[key])
        if not comes_last and any(line[it].casefold() in _YES for it in columns):
            held = f"“{line[key][:40]}”" if line[key] else "nothing"
            raise Refused(
                f"A line with a tick has {held} under “{key}”, where the example's number belongs.",
                field="file",
            )
    return [lines[at] for at in numbered]


def _is_prose(lines: list[Line], column: str) -> bool:
    cells = {line[column].casefold() for line in lines} - {""}
    return bool(cells) and not cells & (_YES | _NO)


def _item(items: dict[int, Item], line: Line, key: str) -> Item:
    if (item := items.get(_whole(line[key]) or 0)) is None:
        raise Refused(f"This tally has no example {line[key]}; it has {len(items)}.", field="file")
    if _whole(line.get(ROW_ID, "")) not in (None, item.row):
        raise Refused(
            f"{item} is another row here, so the sheet is from another tally.", field="file"
        )
    return item


def _is_ticked(line: Line, column: str, item: Item) -> bool:
    if (cell := line[column].casefold()) not in _YES | _NO:
        raise Refused(
            f"{item} has “{line[column][:40]}” under “{column}”. A category's cells hold 1 or x "
            "for a tick, and 0 or nothing for none.",
            field="file",
        )
    return cell in _YES


def _whole(cell: str) -> int | None:
    """As spreadsheets and people write one: 3, 3.00, 3E+00 or #3."""
    try:
        number = float(cell.removeprefix("#"))
    except ValueError:
        return None
    return int(number) if number.is_integer() else None
