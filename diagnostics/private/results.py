"""A table of ids and parts, with labels and predictions or with a loss for each example."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.columns import ColumnType
from diagnostics.errors import Refused
from diagnostics.metrics.rows import Floats
from diagnostics.outside.answers import columns_by_class, numbers_in, require_plain_decimals
from diagnostics.outside.headings import AnySpelling, find_heading
from diagnostics.outside.matching import PREDICTED, SIZE
from diagnostics.phrases import some
from diagnostics.progress import Progress, silent
from diagnostics.reading import ColumnOptions, read_file
from diagnostics.split import PARTS
from diagnostics.splitting.by_column import read_parts
from diagnostics.table import Table
from diagnostics.truth import describe_target

Kind = Literal["classes", "quantity", "loss"]

_HEADINGS = {
    "id": ("id", "row_id", "example_id"),
    "part": ("part", "split"),
    "label": ("label", "actual", "target"),
    "predicted": PREDICTED,
    "loss": ("loss",),
    "input": ("input",),
    "output": ("output",),
    "size": (SIZE,),
}
# Left to the reader, the id 007 would become the number 7.
_TYPES: dict[str, ColumnType] = {"id": "id", "part": "category", "input": "text", "output": "text"}
_OPTIONS = AnySpelling(
    columns=tuple(
        ColumnOptions(name, kind) for role, kind in _TYPES.items() for name in _HEADINGS[role]
    )
)


@dataclass(frozen=True)
class Results:
    """The arrays follow the rows of `table`, where an id recurs for each model of a curve."""

    table: Table
    kind: Kind
    # The column that plays each role in `_HEADINGS`.
    roles: dict[str, str]
    probabilities: tuple[str, ...]
    # Whatever else describes an example.
    extras: tuple[str, ...]
    names: NDArray[Any]
    parts: NDArray[np.int8]
    sizes: Floats
    notes: tuple[str, ...]

    @property
    def labels(self) -> "pd.Series[Any]":
        """Words for classes, and otherwise numbers."""
        if self.kind == "classes":
            return self.table.labels(self.roles["label"]).astype("str")
        if self.kind == "loss":
            return pd.Series(0.0, self.table.frame.index)
        return pd.Series(numbers_in(self.table, self.roles["label"]), self.table.frame.index)

    @property
    def losses(self) -> Floats:
        losses = numbers_in(self.table, self.roles["loss"])
        if (odd := (losses < 0) | (losses > limits.TARGET_SIZE)).any():
            raise Refused(
                f"The loss is below zero or too large at ids {some(self.names[odd])}. Send one "
                "that is 0 for a perfect answer, such as 1 − IoU or a word error rate."
            )
        # A whole part may go without, but the losses that overflow are the worst ones.
        gaps = np.isnan(losses)
        if (lost := gaps & np.isin(self.parts, self.parts[~gaps])).any():
            raise Refused(
                f"The loss is blank, infinite or no number at ids {some(self.names[lost])}. "
                "Leaving those rows out would flatter the model, so give each a finite loss."
            )
        return losses


def read_results(
    path: Path, name: str, kind: Kind | None = None, progress: Progress = silent
) -> Results:
    reading = read_file(path, _OPTIONS, name=name, progress=progress)
    table, roles = reading.table, _roles_in(reading.table)
    kind = kind or _kind_of(table, roles)
    _require(table, roles, "id", "part", "loss" if kind == "loss" else "label")
    if kind == "loss":
        roles.pop("label", None)
        if "output" not in roles and "predicted" in roles:
            roles["output"] = roles["predicted"]
    roles.pop("input", None)
    others = [it for it in table.frame.columns if it not in roles.values()]
    probabilities = _probabilities(table, roles["label"], others) if kind == "classes" else ()
    extras = tuple(it for it in others if it not in probabilities)
    require_plain_decimals(reading, extras)
    if pictures := [it.name for it in table.columns if it.type == "image"]:
        raise Refused(f"“{pictures[0]}” holds images. Send them in a zip, each named by its id.")
    names = table.labels(roles["id"]).to_numpy(object)
    if blank := int(pd.isna(names).sum()):
        raise Refused(f"“{roles['id']}” is blank in {blank:,} of the file's rows.")
    results = Results(
        table,
        kind,
        roles,
        probabilities,
        extras,
        names,
        _parts(table, roles["part"], names),
        _sizes(table, roles.get("size"), names),
        tuple(it for it in reading.notes if "left out" in it.lower()),
    )
    _require_one_story(results)
    return results


def _roles_in(table: Table) -> dict[str, str]:
    return {
        role: found
        for role, headings in _HEADINGS.items()
        if (found := find_heading(table.frame.columns, *headings))
    }


def _require(table: Table, roles: Collection[str], *needed: str) -> None:
    if lacking := [role for role in needed if role not in roles]:
        raise Refused(
            f"The table has no column {some(lacking)}. It needs id and part, and either label "
            f"and predicted or loss. It has {some(table.frame.columns)}."
        )


def _kind_of(table: Table, roles: dict[str, str]) -> Kind:
    if "label" not in roles:
        return "loss" if "loss" in roles else "classes"
    label = table.column(roles["label"])
    has_probabilities = any(it.lower().startswith("prob") for it in table.frame.columns)
    answered = "predicted" in roles or has_probabilities
    if "loss" in roles and (label.type in ("text", "id") or not answered):
        return "loss"
    if label.type != "number" or label.distinct == 2 or "predicted" not in roles:
        return "classes"
    labels, said = table.frame[label.name].dropna(), numbers_in(table, roles["predicted"])
    # A classifier says only what some label says. A model of a quantity lands between them.
    among = np.isin(said[~np.isnan(said)], labels).all() and (labels % 1 == 0).all()
    if has_probabilities or (among and label.distinct <= limits.CLASSES):
        return "classes"
    whole = (np.nan_to_num(said) % 1 == 0).all()
    return "classes" if whole and describe_target(table, label.name).classes else "quantity"


def _probabilities(table: Table, label: str, columns: list[str]) -> tuple[str, ...]:
    found, spare = columns_by_class(columns, describe_target(table, label, "multiclass"))
    return (*found.values(), *spare)


def _parts(table: Table, column: str, names: NDArray[Any]) -> NDArray[np.int8]:
    parts = np.full(len(names), -1, np.int8)
    for part, rows in read_parts(table, column).items():
        parts[rows] = PARTS.index(part)
    if (parts < 0).any():
        raise Refused(f"“{column}” is blank at ids {some(names[parts < 0])}.")
    if PARTS.index("dev") not in parts:
        raise Refused(
            f"“{column}” marks no row as dev. Mark the rows that you compare models on as dev, "
            "and keep test for the final look."
        )
    return parts


def _sizes(table: Table, column: str | None, names: NDArray[Any]) -> Floats:
    sizes = numbers_in(table, column) if column else np.full(len(names), np.nan)
    if (blank := np.isnan(sizes)).any() and not blank.all():
        raise Refused(
            f"“{column}” is blank at ids {some(names[blank])}. For a learning curve give it for "
            "the largest model too, since nothing else says how many rows that learnt from."
        )
    return sizes


def _require_one_story(results: Results) -> None:
    names, labels = results.names, results.labels
    if (blank := labels.isna().to_numpy()).any():
        raise Refused(
            f"There is no label at ids {some(pd.unique(names[blank]))}. Send only labelled rows; "
            "the labels of test rows are sealed here."
        )
    rows = pd.DataFrame({"id": names, "part": results.parts, "label": labels.to_numpy()})
    for what in ("part", "label"):
        told = rows.drop_duplicates(["id", what])["id"]
        if len(twice := told[told.duplicated()].unique()):
            raise Refused(f"These ids have more than one {what}: {some(twice)}.")
