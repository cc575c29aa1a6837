"""The column profiles that a page may show."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import msgspec

from diagnostics.columns import Column
from diagnostics.profiles import Count, Profile, class_balance, profile_column
from projects.datasets.models import Dataset
from projects.datasets.seal import seal_on, visible_table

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


def cards(dataset: Dataset, columns: Iterable[Column]) -> list[Card]:
    """Profiles are stored when a file is read; a target's is made again without the test rows."""
    seal, found = seal_on(dataset), []
    for column in columns:
        place = dataset.columns.index(column)
        sealed = column.name in seal.columns and len(seal.ids) > 0
        if sealed or not dataset.stored_profiles:
            table = visible_table(dataset, [column.name])
            unsealed = table.frame.drop(seal.ids if sealed else [], errors="ignore")
            profile = profile_column(replace(table, frame=unsealed), column)
        else:
            profile = msgspec.convert(dataset.stored_profiles[place], Profile)
        found.append(Card(place, profile, sealed))
    return found


def balance(dataset: Dataset) -> tuple[Count, ...]:
    """Of the goal's target, when this dataset has it and it is classes."""
    goal = dataset.project.goal
    if goal is None or not goal.value.target.classes or goal.value.target.labels:
        return ()
    table = visible_table(dataset, [goal.value.target.column])
    return class_balance(table, table.columns[0].name, most=CLASSES_SHOWN) if table.columns else ()
