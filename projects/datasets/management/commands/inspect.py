import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

import msgspec
from rich.console import Console
from rich.table import Table

from diagnostics.columns import ColumnType
from diagnostics.errors import Refused
from diagnostics.phrases import counted
from diagnostics.reading import ColumnOptions, Reading, ReadOptions, read_file
from diagnostics.reading.options import DateOrder, DecimalMark
from projects.web.commands import RefusingCommand

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
FLAGS_THAT_ANSWER = {
    "date-order": "Answer with --date-order day-first or --date-order month-first.",
    "decimal-mark": "Answer with --decimal . or --decimal , (the mark before the decimals).",
    "merge-labels": "Merge them with --merge.",
}


class Command(RefusingCommand):
    help = "Show how a file is read: its rows, each column's type, and what was left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--json", action="store_true", help="print JSON")
        add("--encoding", help="such as utf-8 or cp1252")
        add("--separator", help="a character, or tab, or space")
        add("--quote", choices=['"', "'", ""], help="'' if quotation marks are ordinary text")
        add("--sheet", help="the sheet of a workbook")
        add("--member", help="the table inside a zip")
        add("--header-line", type=int, metavar="N", help="0 if there is no header")
        add("--names", metavar="A,B,C", help="names for the columns, in order")
        add("--first-row", type=int, metavar="N", help="the line of the first row")
        add("--last-row", type=int, metavar="N", help="the line of the last row")
        add("--decimal", choices=get_args(DecimalMark), metavar="MARK", help=". or ,")
        add("--date-order", choices=get_args(DateOrder))
        add("--missing", action="append", metavar="MARK", help="also means missing; repeatable")
        add("--type", action="append", default=[], metavar="COLUMN=TYPE", help="repeatable")
        add("--merge", action="store_true", help="merge labels that are nearly the same")

    def run(self, **options: Any) -> None:
        chosen = ReadOptions(
            encoding=options["encoding"],
            separator=SEPARATOR_NAMES.get(options["separator"], options["separator"]),
            quote=options["quote"],
            sheet=options["sheet"],
            member=options["member"],
            header_line=options["header_line"],
            names=tuple(options["names"].split(",")) if options["names"] else None,
            first_row=options["first_row"],
            last_row=options["last_row"],
            decimal=options["decimal"],
            date_order=options["date_order"],
            missing=tuple(options["missing"] or ()),
            columns=tuple(map(_typed_column, options["type"])),
        )
        reading = read_file(options["file"], chosen)
        for column in chosen.columns:
            reading.table.column(column.name)
        offers = [each for each in reading.questions if each.code == "merge-labels"]
        if options["merge"] and offers:
            for offer in offers:
                chosen = chosen.updated(offer.answers[0].change)
            reading = read_file(options["file"], chosen)
        notes = [
            *reading.notes,
            *(f"{each.text} {FLAGS_THAT_ANSWER[each.code]}" for each in reading.questions),
        ]
        self.stdout.write((_as_json if options["json"] else _as_text)(reading, notes))


def _typed_column(flag: str) -> ColumnOptions:
    name, _, kind = flag.rpartition("=")
    if not name or kind not in get_args(ColumnType):
        types = ", ".join(get_args(ColumnType))
        raise Refused(f"--type takes COLUMN=TYPE, where TYPE is one of {types}.")
    return ColumnOptions(name, type=msgspec.convert(kind, ColumnType))


def _as_json(reading: Reading, notes: list[str]) -> str:
    columns = [
        {"name": each.name, "type": each.type, "missing": each.missing, "mean": each.mean}
        for each in reading.table.columns
    ]
    return json.dumps(
        {"rows": len(reading.table.frame), "columns": columns, "notes": notes}, indent=2
    )


def _as_text(reading: Reading, notes: list[str]) -> str:
    columns = reading.table.columns
    table = Table("Column", "Type", box=None, pad_edge=False)
    for head in ("Missing", "Different", "Mean"):
        table.add_column(head, justify="right")
    for each in columns:
        mean = "" if each.mean is None else f"{each.mean:.6g}"
        table.add_row(
            _printable(each.name), each.type, f"{each.missing:,}", f"{each.distinct:,}", mean
        )
    console = Console(markup=False, highlight=False, emoji=False)
    with console.capture() as captured:
        console.print(table)
    size = f"{counted(len(reading.table.frame), 'row')}, {counted(len(columns), 'column')}"
    return "\n".join([size, "", captured.get(), *map(_printable, notes)])


def _printable(text: str) -> str:
    """A file's own control codes must not reach the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
