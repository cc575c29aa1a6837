"""The seal on test rows. It belongs to the rows, so it holds across splits and versions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.table import Table
from projects.datasets.models import Dataset, Split, Upload

# By the id of a version, the names that the team gave to the columns of its files.
GivenNames = dict[int, list[list[str]]]


@dataclass(frozen=True)
class Seal:
    ids: NDArray[np.int64]
    # Every column that has been a target, or would give one away.
    columns: frozenset[str]

    def over(self, table: Table) -> Table:
        """The table with sealed labels blanked."""
        frame = table.frame.copy(deep=False)
        for name in self.columns.intersection(frame.columns):
            frame[name] = frame[name].mask(np.isin(frame.index, self.ids))
        return replace(table, frame=frame)


def sealing_splits(dataset: Dataset) -> list[Split]:
    """The splits of any version of this data, back to the last one that released the seal."""
    made = Split.objects.filter(project=dataset.project_id, dataset__lineage=dataset.lineage)
    splits = list(made.exclude(parts_file="").defer("stored_findings"))
    released = next((at for at, split in enumerate(splits) if split.releases_seal), len(splits))
    return splits[: released + 1]


def seal_on(dataset: Dataset) -> Seal:
    splits = sealing_splits(dataset)
    return Seal(_ids(splits), sealed_columns(dataset, splits, given_names(dataset)))


def sealed_ids(dataset: Dataset) -> NDArray[np.int64]:
    """For whatever leaves whole rows out, and so has no need of the columns."""
    return _ids(sealing_splits(dataset))


def holds_sealed_labels(upload: Upload) -> bool:
    """Each sheet of a workbook is a dataset of its own, and the file has the labels of all."""
    readers = Dataset.objects.filter(project=upload.dataset.project_id, uploads__file=upload.file)
    lineages = {it.lineage: it for it in readers.only("project", "lineage")}
    return any(len(sealed_ids(it)) for it in lineages.values())


def _ids(splits: Sequence[Split]) -> NDArray[np.int64]:
    return _test_rows(tuple(split.parts_file.name for split in splits))


@lru_cache(maxsize=8)
def _test_rows(files: tuple[str | None, ...]) -> NDArray[np.int64]:
    """A stored file never changes and its name is never used again, so this cannot go stale."""
    ids = [np.empty(0, np.int64), *(Split(parts_file=it).load().ids_in("test") for it in files)]
    sealed = np.sort(pd.unique(np.concatenate(ids)))
    sealed.flags.writeable = False
    return sealed


def given_names(dataset: Dataset) -> GivenNames:
    uploads = Upload.objects.filter(
        dataset__project=dataset.project_id, dataset__lineage=dataset.lineage
    )
    given: GivenNames = defaultdict(list)
    for version, names in uploads.values_list("dataset", "stored_options__names"):
        if names:
            given[version].append(names)
    return given


def sealed_columns(dataset: Dataset, splits: Sequence[Split], given: GivenNames) -> frozenset[str]:
    names = [column.name for column in dataset.columns]
    if not names:  # It is still being read.
        return frozenset()
    targets = [(column, split) for split in splits for column in split.target.columns]
    telling = [name for target in targets for name in _target_in(names, *target)]
    for split in splits:
        if given.get(dataset.pk) != given.get(split.dataset_id):
            telling += _parted_from(split.dataset, dataset)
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


def _parted_from(split_version: Dataset, version: Dataset) -> set[str]:
    """A column that two files name differently is two columns, and either may hold labels."""
    then, now = (
        {column.name for column in it.columns} - {it.source_column, it.part_column}
        for it in (split_version, version)
    )
    return now - then if len(now) > len(then) else set()


def visible_table(
    dataset: Dataset, names: Sequence[str] | None = None, ids: NDArray[np.int64] | None = None
) -> Table:
    """Whatever shows or exports rows reads through this, or through `Seal.over`."""
    table = dataset.load(names, ids)
    return seal_on(dataset).over(table)
