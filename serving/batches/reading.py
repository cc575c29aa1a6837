"""Reads a file of new rows as the training data was read, however few its rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from diagnostics.columns import Column, ColumnType
from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.progress import Progress
from diagnostics.reading import ColumnOptions, Reading, ReadOptions, read_file
from diagnostics.reading.labels import likeness
from projects.datasets.models import Dataset

# Numbers and dates are not insisted on at first, because that refuses a column of gaps.
_WORDS: dict[str, ColumnType] = {"category": "category", "boolean": "category", "text": "text"}


def read_like(
    path: Path, name: str, inputs: Sequence[Column], trained: Dataset, progress: Progress
) -> Reading:
    """Most files are read once. Each difference from the training data costs another reading."""
    uploads = list(trained.uploads.all())
    chosen = reduce(ReadOptions.updated, (it.options for it in reversed(uploads)), ReadOptions())
    decided = next((it.reading.decided for it in uploads if it.reading), ReadOptions())
    # The team's gaps and merges belong to the data. How numbers are spelt belongs to each file.
    columns = tuple(
        replace(chosen.column(it.name), type=_WORDS.get(it.type), date_order=None, decimal=None)
        for it in inputs
    )
    options = ReadOptions(missing=chosen.missing, columns=columns, unlabelled=True)
    reading, notes = read_file(path, options, name=name, progress=progress), []

    if renamed := _renamed(reading, inputs):
        notes.append(f"Read {quoted(*renamed)} as {quoted(*renamed.values())}.")
        names = tuple(renamed.get(it.name, it.name) for it in reading.table.columns)
        options = replace(options, names=names)
        reading = read_file(path, options, name=name)

    doubts = _doubts(reading, inputs)
    changes = _retyped(reading, inputs, decided) + _respelt(reading, inputs, trained, options)
    if changes:
        reading = read_file(path, options.updated(ReadOptions(columns=changes)), name=name)
    if unsettled := _doubts(reading, inputs):
        raise Refused(
            f"{next(iter(unsettled.values()))} The training data does not settle it. Write dates "
            "like 2026-03-31, and numbers without a mark for thousands."
        )
    if doubts:
        notes.append(f"{quoted(*doubts)} could be read two ways, and was read as in training.")
    return replace(reading, notes=(*notes, *reading.notes))


def _renamed(reading: Reading, inputs: Sequence[Column]) -> dict[str, str]:
    found, needed = [it.name for it in reading.table.columns], [it.name for it in inputs]
    renamed = _lookalikes(found, [name for name in needed if name not in found])
    renamed = {old: new for old, new in renamed.items() if old not in needed}
    # Two columns that both resemble one name leave it unknown which is meant.
    meant = list(renamed.values())
    if absent := [name for name in needed if name not in found and meant.count(name) != 1]:
        raise Refused(
            f"The model needs {quoted(*absent)}, which this file lacks. It has {quoted(*found)}."
        )
    return renamed


def _doubts(reading: Reading, inputs: Sequence[Column]) -> dict[str, str]:
    names = {it.name for it in inputs if it.type not in _WORDS}
    asked = (it for it in reading.questions if it.code != "merge-labels")
    return {it.column: it.text for it in asked if it.column in names}


def _retyped(
    reading: Reading, inputs: Sequence[Column], decided: ReadOptions
) -> tuple[ColumnOptions, ...]:
    changes, doubts = [], _doubts(reading, inputs)
    for column in inputs:
        found, own = reading.table.column(column.name), decided.column(column.name)
        if column.name in doubts:
            order, mark = own.date_order or decided.date_order, own.decimal or decided.decimal
            changes.append(ColumnOptions(column.name, column.type, order, mark))
        elif column.type not in (*_WORDS, found.type) and found.distinct:
            changes.append(ColumnOptions(column.name, column.type))
    return tuple(changes)


def _respelt(
    reading: Reading, inputs: Sequence[Column], trained: Dataset, options: ReadOptions
) -> tuple[ColumnOptions, ...]:
    names = [it.name for it in inputs if _WORDS.get(it.type) == "category"]
    known, changes = trained.load(names).frame, []
    for name in names:
        words = reading.table.frame[name].cat.categories
        if merges := _lookalikes(words, set(known[name].cat.categories)):
            earlier = options.column(name).merges or ()
            changes.append(ColumnOptions(name, merges=(*earlier, *merges.items())))
    return tuple(changes)


def _lookalikes(words: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Each unknown word that resembles just one known word."""
    alike = defaultdict(list)
    for word in known:
        alike[likeness(word)].append(word)
    matches = {word: alike[likeness(word)] for word in words if word not in known}
    return {word: found[0] for word, found in matches.items() if len(found) == 1}
