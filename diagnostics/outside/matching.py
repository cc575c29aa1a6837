"""From a table of predictions to the outputs that a run trained here would have left."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.metrics.rows import Floats
from diagnostics.outside.answers import (
    Answers,
    ClassNames,
    numbers_in,
    read_answers,
    require_plain_decimals,
)
from diagnostics.outside.headings import AnySpelling, find_heading, squashed
from diagnostics.outside.several_labels import read_label_answers
from diagnostics.phrases import some
from diagnostics.predictions import Outputs, Predictions, SideFit
from diagnostics.progress import Progress, silent
from diagnostics.reading import ColumnOptions, read_file
from diagnostics.reading.sheet import unused_name
from diagnostics.split import Part, Split, SplitPlan
from diagnostics.splitting.by_column import read_parts
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.truth import has_label

PREDICTED = ("predicted", "prediction")
SIZE = "training_rows"
Ids = NDArray[np.int64]
Naming = Callable[[Ids], Iterable[object]]


def id_column(own: Collection[str]) -> str:
    """What row ids are called beside a dataset's `own` columns."""
    return unused_name("row_id", set(own))


def inputs_of(
    columns: Iterable[Column], target: Target, plan: SplitPlan, drop: Iterable[str]
) -> tuple[str, ...]:
    unread = {*target.columns, *plan.not_inputs, *drop}
    return tuple(it.name for it in columns if it.name not in unread and it.type != "id")


def read_outputs(
    path: Path,
    name: str,
    own: Collection[str],
    target: Target,
    split: Split,
    progress: Progress = silent,
) -> Outputs:
    """A file of predictions by row id. `own` are the names of the dataset's columns."""
    return assemble(*read_sent(path, name, own, target, split, progress), target, split)


def read_sent(
    path: Path,
    name: str,
    own: Collection[str],
    target: Target,
    split: Split,
    progress: Progress = silent,
) -> tuple[Ids, Answers, Floats]:
    """Each line's row id, its answer, and its number of training rows or NaN."""
    # The target says what a prediction is, so nothing is guessed from how they look.
    as_classes = [ColumnOptions(it, "category", not_missing=target.classes) for it in PREDICTED]
    options = AnySpelling(columns=tuple(as_classes) if target.classes else ())
    reading = read_file(path, options, name=name, progress=progress)
    require_plain_decimals(reading, own)
    sent = reading.table
    ids, names = _ids_in(sent, own, split), _added_columns(sent, own, target)
    column = find_heading(names, *PREDICTED)
    if target.labels:
        answers = read_label_answers(sent, target, ids, names)
    else:
        answers = read_answers(sent, target, ids, column, [it for it in names if it != column])
    size = find_heading(names, SIZE)
    return ids, answers, numbers_in(sent, size) if size else np.full(len(ids), np.nan)


def set_aside(table: Table, column: str, target: str) -> tuple[Table, Table]:
    """The table without its column of predictions, and that column."""
    if column == target:
        raise Refused(f"“{column}” is the target itself.", field="prediction")
    rest = tuple(it for it in table.columns if it.name != column)
    said = Table(table.frame[[column]], (table.column(column),))
    return Table(table.frame.drop(columns=column), rest), said


def outputs_in_column(said: Table, table: Table, target: Target, split: Split) -> Outputs:
    """Takes what `set_aside` gives."""
    ids, marks = said.frame.index.to_numpy(np.int64), split.plan.split_column
    answers = read_answers(said, target, ids, said.columns[0].name, ())
    parts: tuple[Part, ...] = ("train", "train_dev", "dev")
    notes: tuple[str, ...] = ()
    if marks is None:
        parts = ("dev",)
        notes = (
            "Nothing says which rows the model was trained on, so a sample is scored as if it had "
            "seen none. For a verdict, name a split column that marks its train and dev rows.",
        )
    elif read_parts(table, marks)["train"][split.positions("dev")].any():
        raise Refused(
            f"“{marks}” must mark the rows that the model has not seen as dev or test.",
            field="split_column",
        )
    values = np.where(np.isin(ids, split.ids_in(*parts)), answers.values, np.nan)
    return assemble(ids, Answers(values, notes=notes), np.full(len(ids), np.nan), target, split)


def _added_columns(sent: Table, own: Collection[str], target: Target) -> list[str]:
    """A team may send its download back with more columns. The data's own then say nothing."""
    names, classes = list(sent.frame.columns), ClassNames(target.classes)
    is_download = any(
        it in own and it not in (*PREDICTED, SIZE) and classes.find(it) is None for it in names
    )
    return [it for it in names if not (is_download and it in own)]


def _ids_in(sent: Table, own: Collection[str], split: Split) -> Ids:
    wanted, theirs = id_column(own), set(map(squashed, own))
    # Where the data has a “Row ID” of its own, only the exact name says which ids are meant.
    ours = [it for it in sent.frame.columns if it == wanted or squashed(it) not in theirs]
    if (name := find_heading(ours, wanted)) is None:
        raise Refused(
            f"The file needs the column “{wanted}”, as it is in the split's download. "
            f"It has {some(sent.frame.columns)}."
        )
    numbers = numbers_in(sent, name)
    if blank := int(np.isnan(numbers).sum()):
        raise Refused(f"“{name}” is blank or no number in {blank:,} of the file's rows.")
    if len(unknown := np.unique(numbers[~np.isin(numbers, split.ids)])):
        shown = some(int(it) if it.is_integer() else it for it in unknown.tolist())
        raise Refused(f"The split has no rows with these ids: {shown}.")
    return numbers.astype(np.int64)


def assemble(
    ids: Ids,
    answers: Answers,
    sizes: Floats,
    target: Target,
    split: Split,
    most: int | None = None,
    named: Naming = list,
) -> Outputs:
    """`most` bounds the sizes where the split has only a sample of train.

    `named` gives the ids by which the team knows some rows.
    """
    answered = has_label(answers.values) & ~np.isin(ids, split.ids_in("unlabelled"))
    train, dev = np.sort(split.ids_in("train")), np.sort(split.ids_in("dev"))
    stated, most = sizes[~np.isnan(sizes)], most or len(train)
    if len(odd := np.unique(stated[(stated < 1) | (stated > most) | (stated % 1 != 0)])):
        raise Refused(
            f"“{SIZE}” must be a whole number from 1 to {most:,}, not {some(odd.tolist())}."
        )
    sizes = np.nan_to_num(sizes, nan=len(train))
    *smaller, largest = np.unique(sizes[answered]).astype(int).tolist() or [len(train)]

    def of_size(size: int, *whole: Part) -> Predictions:
        at = np.flatnonzero(answered & (sizes == size))
        at = at[np.argsort(ids[at])]
        try:
            _require_each_once(ids[at], split, whole, named)
            if smaller and not np.isin(ids[at], train).any():
                raise Refused("A learning curve also needs some of the rows that it learnt from.")
        except Refused as refusal:
            which = f"For the model of {size:,} training rows: " if smaller else ""
            raise Refused(which + refusal.message) from refusal
        shares = answers.probabilities
        return Predictions(ids[at], answers.values[at], None if shares is None else shares[at])

    def side_fit(size: int, said: Predictions, held_out: Ids) -> SideFit:
        seen, unseen = (said.of(np.intersect1d(said.ids, it)) for it in (train, held_out))
        return SideFit(size, 0, seen, unseen)

    final = of_size(largest, "train_dev", "test")
    outputs = Outputs(target.classes, final, notes=answers.notes)
    if not smaller:
        return outputs
    models = {size: of_size(size, "train_dev") for size in smaller} | {largest: final}
    half = min(smaller, key=lambda size: abs(size - largest / 2))
    if 0.4 <= half / largest <= 0.6:
        held_out = split.ids_in("train_dev", "dev")
        outputs = replace(outputs, half_data=side_fit(half, models[half], held_out))
    return replace(outputs, curve=tuple(side_fit(*model, dev) for model in models.items()))


def _require_each_once(ids: Ids, split: Split, whole: Iterable[Part], named: Naming) -> None:
    """`ids` ascend. Parts in `whole` may be absent, but a choice of their rows could flatter."""
    if len(repeated := np.unique(ids[1:][np.diff(ids) == 0])):
        raise Refused(f"These ids have more than one prediction: {some(named(repeated))}.")
    for part in ("dev", *whole):
        wanted = split.ids_in(part)
        missing, name = np.setdiff1d(wanted, ids, assume_unique=True), part.replace("_", "-")
        if len(missing) and (part == "dev" or len(missing) < len(wanted)):
            rule = "Every dev row needs one." if part == "dev" else f"Send all of {name} or none."
            raise Refused(
                f"No prediction for {len(missing):,} of the {len(wanted):,} {name} rows: "
                f"ids {some(named(missing))}. {rule}"
            )
