"""Reads a file of new rows as the training data was read, however few its rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.progress import Progress
from diagnostics.reading import ColumnOptions, Reading, ReadOptions, read_file
from diagnostics.reading.wording import quoted
from projects.datasets.models import Upload


def read_like(
    path: Path, name: str, inputs: Sequence[Column], trained: Sequence[Upload], progress: Progress
) -> Reading:
    chosen = reduce(ReadOptions.updated, (it.options for it in reversed(trained)), ReadOptions())
    # The team's gaps and merges belong to the data. How numbers are spelt belongs to each file.
    options = ReadOptions(
        missing=chosen.missing,
        columns=tuple(_first_try(it, chosen) for it in inputs),
        unlabelled=True,
    )
    reading = read_file(path, options, name=name, progress=progress)
    found = {column.name: column for column in reading.table.columns}
    if absent := [it.name for it in inputs if it.name not in found]:
        raise Refused(
            f"The model needs {quoted(*absent)}, which this file lacks. It has {quoted(*found)}."
        )
    misread = [
        it
        for it in inputs
        if it.type in ("number", "date", "image")
        and found[it.name].type != it.type
        and found[it.name].distinct
    ]
    if not misread:
        return reading
    decided = next((it.reading.decided for it in trained if it.reading), ReadOptions())
    doubts = {question.column for question in reading.questions}
    settled = tuple(_second_try(it, decided, it.name in doubts) for it in misread)
    reading = read_file(path, options.updated(ReadOptions(columns=settled)), name=name)
    names = [it.name for it in misread]
    for question in reading.questions:
        if question.column in names:
            raise Refused(
                f"{question.text} The training data does not settle it. Write dates like "
                "2026-03-31, and numbers without a mark for thousands."
            )
    if guessed := [name for name in names if name in doubts]:
        note = f"{quoted(*guessed)} could be read two ways, and was read as in the training data."
        return replace(reading, notes=(note, *reading.notes))
    return reading


def _first_try(column: Column, chosen: ReadOptions) -> ColumnOptions:
    """Numbers and dates are not insisted on yet, because that refuses a column of gaps."""
    kinds: dict[str, ColumnOptions] = {
        "category": ColumnOptions(column.name, "category"),
        "boolean": ColumnOptions(column.name, "category"),
        "text": ColumnOptions(column.name, "text"),
    }
    own = chosen.column(column.name)
    plain = kinds.get(column.type, ColumnOptions(column.name))
    return replace(plain, missing=own.missing, not_missing=own.not_missing, merges=own.merges)


def _second_try(column: Column, decided: ReadOptions, in_doubt: bool) -> ColumnOptions:
    if not in_doubt:
        return ColumnOptions(column.name, column.type)
    own = decided.column(column.name)
    return ColumnOptions(
        column.name,
        column.type,
        own.date_order or decided.date_order,
        own.decimal or decided.decimal,
    )
