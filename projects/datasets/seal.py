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
    return Seal(np.unique(np.concatenate(ids)), sealed_columns(dataset, splits))


def sealed_columns(dataset: Dataset, splits: Sequence[Split]) -> frozenset[str]:
    names = [column.name for column in dataset.columns]
    targets = [(column, split) for split in splits for column in split.target.columns]
    telling = [name for target in targets for name in _target_in(names, *target)]
    if splits and dataset.image_column:
        # An image's path names the folder of its class.
        telling += [column.name for column in dataset.columns if column.type == "id"]
    return frozenset(telling)


def _target_in(names: list[str], target: str, split: Split) -> list[str]:
    """Which of a version's columns may be the split's target, which it may name otherwise."""
    if target in names:
        return [target]
    then = [column.name for column in split.dataset.columns]
    if len(then) == len(names):
        return [names[then.index(target)]]
    return list(set(names) - set(then))


def visible_table(
    dataset: Dataset, names: Sequence[str] | None = None, ids: NDArray[np.int64] | None = None
) -> Table:
    """The table with sealed labels blanked. Whatever shows or exports rows reads through this."""
    table, seal = dataset.load(names, ids), seal_on(dataset)
    frame = table.frame.copy(deep=False)
    for name in seal.columns.intersection(frame.columns):
        frame[name] = frame[name].mask(frame.index.isin(seal.ids))
    return replace(table, frame=frame)
