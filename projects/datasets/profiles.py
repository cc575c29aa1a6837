"""The column profiles that a page may show."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from diagnostics.columns import Column
from diagnostics.profiles import Count, Profile, class_balance, profile_column
from projects.datasets.models import Dataset
from projects.datasets.seal import Seal

CLASSES_SHOWN = 30


@dataclass(frozen=True)
class Card:
    place: int
    profile: Profile
    # Its test rows are left out of the profile.
    sealed: bool

    @property
    def tallest(self) -> int:
        return max(each.rows for each in self.profile.spread.bins) if self.profile.spread else 0


def cards(dataset: Dataset, seal: Seal, columns: Iterable[Column]) -> list[Card]:
    """Profiles are stored when a file is read; a target's is made again without the test rows."""
    found = []
    for column in columns:
        place = dataset.columns.index(column)
        sealed = column.name in seal.columns and len(seal.ids) > 0
        if sealed or not dataset.stored_profiles:
            table = seal.over(dataset.load([column.name]))
            unsealed = table.frame[~np.isin(table.frame.index, seal.ids if sealed else [])]
            profile = profile_column(replace(table, frame=unsealed), column)
        else:
            profile = msgspec.convert(dataset.stored_profiles[place], Profile)
        found.append(Card(place, profile, sealed))
    return found


def balance(dataset: Dataset, seal: Seal) -> tuple[Count, ...]:
    """Of the goal's target, when this dataset has it and it is classes."""
    goal = dataset.project.goal
    if goal is None or not goal.value.target.classes or goal.value.target.labels:
        return ()
    table = seal.over(dataset.load([goal.value.target.column]))
    return class_balance(table, table.columns[0].name, most=CLASSES_SHOWN) if table.columns else ()
