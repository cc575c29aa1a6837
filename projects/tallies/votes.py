"""All of a tally's marks, as counts with a row for each example and a column for each category."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diagnostics.metrics.rows import Floats
from diagnostics.tallying.agreement import majority
from projects.accounts.models import User
from projects.tallies.categories import Scheme
from projects.tallies.models import Mark, Settlement, Tally

FORMER_MEMBER = "A former member"


class Drawn(NamedTuple):
    """What counting needs of an `Item`."""

    pk: int
    number: int
    part: str
    place: int


@dataclass(frozen=True)
class Votes:
    scheme: Scheme
    # In order, so that an item's row in the arrays is its number less one.
    items: list[Drawn]
    marks: list[Mark]
    # The marks' makers by id, each fetched once.
    people: dict[int | None, User]
    # Reviewers who ticked the category, and who were offered it and did not.
    yes: Floats
    no: Floats
    # NaN where nothing is settled.
    settled: Floats

    @classmethod
    def of(cls, tally: Tally) -> "Votes":
        scheme = Scheme.of(tally)
        # Read before the items, so that every mark's item is there even if more are being drawn.
        marks = list(Mark.objects.filter(item__tally=tally).order_by("id"))
        settlements = list(Settlement.objects.filter(item__tally=tally))
        items = [Drawn(*it) for it in tally.items.values_list(*Drawn._fields)]
        at, categories = {item.pk: row for row, item in enumerate(items)}, scheme.tickable

        @cache
        def judged(ticked: tuple[int, ...], edition: int) -> Floats:
            ticks = scheme.resolve(ticked)
            offered = [it.pk in ticks or it.since <= edition for it in categories]
            return np.where(offered, [it.pk in ticks for it in categories], np.nan)

        yes, no = np.zeros((2, len(items), len(categories)))
        settled = np.full(yes.shape, np.nan)
        if marks:
            rows = [at[mark.item_id] for mark in marks]
            votes = np.array([judged(tuple(mark.ticks), mark.edition) for mark in marks])
            np.add.at(yes, rows, votes == 1)
            np.add.at(no, rows, votes == 0)
        for it in settlements:
            settled[at[it.item_id]] = judged(tuple(it.ticks), it.edition)
        people = User.objects.in_bulk({mark.by_id for mark in marks} - {None})
        return cls(scheme, items, marks, people, yes, no, settled)

    def who(self, mark: Mark) -> str:
        return str(self.people.get(mark.by_id) or FORMER_MEMBER)

    @property
    def counted(self) -> Floats:
        """Each example's one vote: as settled, or else as most of its reviewers have it."""
        return np.where(np.isnan(self.settled), majority(self.yes, self.no), self.settled)

    @property
    def opinions(self) -> NDArray[np.intp]:
        """How many people have marked each example."""
        at = {item.pk: row for row, item in enumerate(self.items)}
        rows = np.array([at[mark.item_id] for mark in self.marks], np.intp)
        return np.bincount(rows, minlength=len(self.items))

    @property
    def disputed(self) -> list[int]:
        """The numbers of the examples whose marks differ and are not settled."""
        split = (self.yes > 0) & (self.no > 0) & np.isnan(self.settled)
        return [self.items[row].number for row in np.flatnonzero(split.any(axis=1))]
