"""The seal on test rows. It belongs to the rows, so it holds across splits and versions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from diagnostics.table import Table
from projects.datasets.models import Dataset, Split


@dataclass(frozen=True)
class Seal:
    ids: NDArray[np.int64]
    # Every column that has been a target.
    columns: frozenset[str]


def seal_on(dataset: Dataset) -> Seal:
    splits = Split.objects.filter(dataset__lineage=dataset.lineage).exclude(parts_file="")
    ids = [np.empty(0, np.int64), *(split.load().ids_in("test") for split in splits)]
    return Seal(np.unique(np.concatenate(ids)), frozenset(split.target.column for split in splits))


def visible_table(dataset: Dataset, names: Sequence[str] | None = None) -> Table:
    """The table with sealed labels blanked. Whatever shows or exports rows reads through this."""
    table, seal = dataset.load(names), seal_on(dataset)
    frame = table.frame.copy(deep=False)
    for name in seal.columns.intersection(frame.columns):
        frame[name] = frame[name].mask(frame.index.isin(seal.ids))
    return replace(table, frame=frame)
