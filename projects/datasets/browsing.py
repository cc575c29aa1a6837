"""Picking and fetching a page of rows for the row browser."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.columns import Cell, Column
from diagnostics.split import PARTS, Part
from projects.datasets.models import Dataset, Split
from projects.datasets.seal import Seal


@dataclass(frozen=True)
class Row:
    id: int
    part: Part | None
    # Each cell with its column, and whether it is withheld.
    cells: list[tuple[Column, Cell, bool]]


def newest_split(dataset: Dataset) -> Split | None:
    return dataset.splits.exclude(parts_file="").first()


def parts_of(split: Split, ids: NDArray[np.int64]) -> "pd.Categorical[Any]":
    parts = split.load()
    return pd.Categorical.from_codes(parts.parts[np.searchsorted(parts.ids, ids)], pd.Index(PARTS))


def preview_ids(dataset: Dataset, rows: int) -> NDArray[np.int64]:
    """The first rows, but images from all along, because an archive lists them class by class."""
    ids = dataset.load([]).frame.index.to_numpy()
    if not dataset.image_column:
        return ids[:rows]
    return ids[np.unique(np.linspace(0, len(ids) - 1, 2 * rows).astype(np.int64))]


def choose_rows(
    dataset: Dataset,
    split: Split | None,
    seal: Seal,
    *,
    part: Part | None,
    column: str,
    holds: str,
    sort: str,
) -> NDArray[np.int64]:
    """Row ids in order. `sort` is a column's name after "+" or "-"."""
    table = seal.over(dataset.load([column, sort[1:]]))
    frame = table.frame
    keep = np.ones(len(frame), bool)
    if split and part:
        keep &= np.isin(frame.index, split.load().ids_in(part))
    if column and not holds:
        keep &= frame[column].isna().to_numpy()
    elif column and table.column(column).type == "text":
        keep &= frame[column].str.contains(holds, case=False, regex=False).to_numpy(bool)
    elif column:
        labels = table.labels(column)
        same = [it for it in labels.cat.categories if it.casefold() == holds.casefold()]
        keep &= labels.isin(same).to_numpy()
    if not sort:
        return frame.index[keep].to_numpy()
    values = frame.loc[keep, sort[1:]]
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.reorder_categories(sorted(values.cat.categories))
    return values.sort_values(ascending=sort[0] == "+", kind="stable").index.to_numpy()


def fetch_rows(
    dataset: Dataset,
    split: Split | None,
    seal: Seal,
    ids: NDArray[np.int64],
    columns: tuple[Column, ...],
) -> list[Row]:
    names = [column.name for column in columns]
    values = seal.over(dataset.load(names, ids)).rows(ids, names)
    parts = parts_of(split, ids).tolist() if split else [None] * len(ids)
    return [
        Row(id, part, [(it, row[it.name], sealed and it.name in seal.columns) for it in columns])
        for id, part, row, sealed in zip(
            ids.tolist(), parts, values, np.isin(ids, seal.ids).tolist(), strict=True
        )
    ]
