"""The examples that a team has named so far: a table and its split, which only ever grow."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagnostics import limits
from diagnostics.columns import Column, ColumnType
from diagnostics.errors import Refused
from diagnostics.outside.answers import Answers, ClassNames, read_answers
from diagnostics.outside.matching import Ids, assemble
from diagnostics.phrases import some
from diagnostics.predictions import Outputs
from diagnostics.private.results import Kind, Results
from diagnostics.reading import ColumnOptions, ReadOptions, read_frame
from diagnostics.split import PARTS, Split, SplitPlan
from diagnostics.table import Table
from diagnostics.target import IDEAL_LOSS, Target, Task
from diagnostics.truth import describe_target

ID, PART, LABEL = "id", "part", "label"
MOST_TRAINING_ROWS = 10**12
Cells = tuple[Column, "pd.Series[Any]"]


def kind_of(target: Target) -> Kind:
    return "loss" if target.task == "loss" else "classes" if target.classes else "quantity"


@dataclass(frozen=True)
class Register:
    """A row's id is its position. The team's own ids are in the column `ID`."""

    table: Table
    target: Target
    split: Split

    def rows_named(self, names: Any) -> Ids:
        """-1 for a name that is not here."""
        here = pd.Index(self.table.frame[ID])
        return np.asarray(here.get_indexer(pd.Index(names, dtype="str")), np.int64)

    def conflict_with(self, results: Results) -> str | None:
        """Why a run with these results could not be compared with the runs that are here."""
        if results.kind != kind_of(self.target):
            words = {"classes": "classes", "quantity": "a quantity", "loss": "losses"}
            return f"It has {words[kind_of(self.target)]}, and this file {words[results.kind]}."
        rows, names = self.rows_named(results.names), results.names
        known = rows >= 0
        if (moved := known & (self.split.parts[rows] != results.parts)).any():
            return f"These ids are in another part there: {some(pd.unique(names[moved]))}."
        for part in ("dev", "train_dev", "test"):
            held, sent = self.split.ids_in(part), results.parts == PARTS.index(part)
            title = part.replace("_", "-")
            if len(held) and (new := sent & ~known).any():
                return f"Its {title} has no ids {some(pd.unique(names[new]))}."
            if sent.any() and len(missing := np.setdiff1d(held, rows)):
                return f"These of its {title} ids are missing: {some(self._names(missing))}."
        here, theirs = self.labels().to_numpy()[rows], self.respelt(results).to_numpy()
        # A quantity may lose its last digits on the way through another format.
        same = here == theirs if self.target.classes else np.isclose(here, theirs, 1e-6, 0)
        if not (changed := known & ~same).any():
            return None
        # Naming a test row would let a sealed label be found by trying each class.
        shown = pd.unique(names[changed & (results.parts != PARTS.index("test"))])
        return f"Labels differ {f'at ids {some(shown)}' if len(shown) else 'in test'}."

    def outputs_of(self, results: Results) -> Outputs:
        """Every id of `results` must be here."""
        if results.kind == "loss":
            answers = Answers(results.losses)
        else:
            said = results.roles.get("predicted")
            answers = read_answers(
                results.table, self.target, results.names, said, results.probabilities
            )
        rows, notes = self.rows_named(results.names), (*results.notes, *self._overruled(results))
        outputs = assemble(
            rows, answers, results.sizes, self.target, self.split, MOST_TRAINING_ROWS, self._names
        )
        shown = tuple(it for it in self.table.frame.columns if it not in (PART, self.target.column))
        return replace(outputs, inputs=shown, notes=(*outputs.notes, *notes))

    def _names(self, rows: Ids) -> list[str]:
        return list(self.table.frame[ID].iloc[rows])

    def labels(self) -> "pd.Series[Any]":
        name = self.target.column
        return (
            self.table.labels(name).astype("str") if self.target.classes else self.table.frame[name]
        )

    def respelt(self, results: Results) -> "pd.Series[Any]":
        """The labels of `results`, with each class spelt as it is here."""
        labels, classes = results.labels, self.target.classes
        if not classes:
            return labels
        names = ClassNames(classes)
        found = {word: names.find(word) for word in labels.unique()}
        return labels.map({word: word if at is None else classes[at] for word, at in found.items()})

    def _overruled(self, results: Results) -> list[str]:
        rows, differing = self.rows_named(results.names), []
        for name in results.extras:
            here = self.table.frame[name].iloc[rows].to_numpy(object)
            sent = results.table.frame[name].to_numpy(object)
            given = ~pd.isna(sent)
            if (here[given] != sent[given]).any():
                differing.append(name)
        if not differing:
            return []
        return [
            f"This file has other values of {some(differing)} than were sent before. Such columns "
            "describe the examples and not a run, so slices and tallies use the first values."
        ]


def register_of(results: Results, earlier: Register | None = None) -> Register:
    """`earlier`, which must not conflict, with whatever rows and cells `results` add to it."""
    if taken := {ID, PART, IDEAL_LOSS, *[LABEL] * (results.kind != "loss")} & {*results.extras}:
        raise Refused(f"The column {some(taken)} needs another name.")
    first = ~pd.Index(results.names).duplicated()
    new = first & (earlier.rows_named(results.names) < 0) if earlier else first
    names, parts, labels = results.names[new], results.parts[new], results.labels[new]
    if earlier:
        names = np.concatenate([earlier.table.frame[ID].to_numpy(object), names])
        parts = np.concatenate([earlier.split.parts, parts])
        labels = pd.concat([earlier.labels(), earlier.respelt(results)[new]])
    if len(names) > limits.ROWS:
        raise Refused(f"With the earlier runs' rows there are over {limits.ROWS:,}, the limit.")
    ids = np.arange(len(names), dtype=np.int64)
    labelled = _typed_labels(labels, results, earlier)
    cells = [
        _counted(Column(ID, "id", 0, 0), pd.Series(names, ids, "str")),
        _counted(Column(PART, "category", 0, 0), pd.Series(np.array(PARTS)[parts], ids)),
        (labelled.columns[0], labelled.frame.iloc[:, 0]),
    ]
    extras = {}
    if earlier:
        held = earlier.table.frame.reindex(ids)
        extras = {it.name: (it, held[it.name]) for it in earlier.table.columns[len(cells) :]}
    at = pd.Index(pd.Index(names).get_indexer(pd.Index(results.names[first])))
    for name in results.extras:
        values = results.table.frame[name][first].set_axis(at).reindex(ids)
        sent = results.table.column(name), values
        extras[name] = _filled(extras[name], sent) if name in extras else sent
    cells += [_counted(*it) for it in extras.values()]
    frame = pd.DataFrame({column.name: values for column, values in cells}, pd.Index(ids))
    table = Table(frame, tuple(column for column, _ in cells))
    task: Task = "multiclass" if results.kind == "classes" else "regression"
    target = describe_target(table, labelled.columns[0].name, task)
    return Register(table, target, Split(SplitPlan(split_column=PART), ids, parts, ids))


def _filled(held: Cells, sent: Cells) -> Cells:
    """The gaps in a column that is here, filled from a later file."""
    (column, values), (other, more) = held, sent
    if not column.distinct:
        return sent
    # The same column of words may be typed differently in another sample of rows.
    if {column.type, other.type} <= {"category", "boolean", "text", "id"}:
        return column, values.astype("str").fillna(more.astype("str"))
    return (column, values.fillna(more)) if column.type == other.type else held


def _typed_labels(labels: "pd.Series[Any]", results: Results, earlier: Register | None) -> Table:
    kind: ColumnType | None = "number"
    if results.kind == "classes":
        types = {results.table.column(results.roles["label"]).type}
        types |= {earlier.table.column(LABEL).type} if earlier else set()
        # Read again, numbers and yes or no keep their natural order as classes.
        kind = None if types <= {"number", "boolean"} else "category"
    name = IDEAL_LOSS if results.kind == "loss" else LABEL
    words = tuple(labels.unique()) if results.kind == "classes" else None
    options = ReadOptions(decimal=".", columns=(ColumnOptions(name, kind, not_missing=words),))
    return read_frame(labels.to_frame(name).reset_index(drop=True), options).table


def _counted(column: Column, values: "pd.Series[Any]") -> Cells:
    if column.type in ("category", "boolean"):
        values = values.astype("str").astype("category")
        if column.words and not set(values.cat.categories) <= set(column.words):
            column = replace(column, type="category", words=None)
    mean = float(values.mean()) if column.type == "number" and values.notna().any() else None
    missing, distinct = int(values.isna().sum()), int(values.nunique())
    return replace(column, missing=missing, distinct=distinct, mean=mean), values
