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
    # Every column that has been a target, or would give one away.
    columns: frozenset[str]


def sealing_splits(dataset: Dataset) -> list[Split]:
    """The splits of any version of this data, back to the last one that released the seal."""
    made = Split.objects.filter(project=dataset.project_id, dataset__lineage=dataset.lineage)
    splits = list(made.exclude(parts_file="").defer("stored_findings"))
    released = next((at for at, split in enumerate(splits) if split.releases_seal), len(splits))
    return splits[: released + 1]


def seal_on(dataset: Dataset) -> Seal:
    splits = sealing_splits(dataset)
    ids = [np.empty(0, np.int64), *(split.load().ids_in("test") for split in splits)]
    telling = [split.target.column for split in splits]
    if splits and dataset.image_column:
        # An image's path names the folder of its class.
        telling += [column.name for column in dataset.columns if column.type == "id"]
    return Seal(np.unique(np.concatenate(ids)), frozenset(telling))


def visible_table(
    dataset: Dataset, names: Sequence[str] | None = None, ids: NDArray[np.int64] | None = None
) -> Table:
    """The table with sealed labels blanked. Whatever shows or exports rows reads through this."""
    table, seal = dataset.load(names, ids), seal_on(dataset)
    frame = table.frame.copy(deep=False)
    for name in seal.columns.intersection(frame.columns):
        frame[name] = frame[name].mask(frame.index.isin(seal.ids))
    return replace(table, frame=frame)
