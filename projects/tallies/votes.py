"""All of a tally's marks, as counts with a row for each example and a column for each category."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diagnostics.metrics.rows import Floats
from diagnostics.tallying.agreement import majority
from projects.tallies.categories import Scheme
from projects.tallies.models import Item, Judgement, Mark, Settlement, Tally


@dataclass(frozen=True)
class Votes:
    scheme: Scheme
    # In order, so that an item's row in the arrays is its number less one.
    items: list[Item]
    marks: list[Mark]
    # Reviewers who ticked the category, and who were offered it and did not.
    yes: Floats
    no: Floats
    # NaN where nothing is settled.
    settled: Floats

    @classmethod
    def of(cls, tally: Tally) -> "Votes":
        scheme = Scheme.of(tally)
        # Read before the items, so that every mark's item is there even if more are being drawn.
        marks = list(Mark.objects.filter(item__tally=tally).select_related("by").order_by("id"))
        settlements = list(Settlement.objects.filter(item__tally=tally))
        items, categories = list(tally.items.defer("stored_example")), scheme.tickable
        at = {item.pk: row for row, item in enumerate(items)}

        def judged(judgement: Judgement) -> Floats:
            ticks = scheme.resolve(judgement.ticks)
            offered = [it.pk in ticks or it.since <= judgement.edition for it in categories]
            return np.where(offered, [it.pk in ticks for it in categories], np.nan)

        yes, no = np.zeros((2, len(items), len(categories)))
        settled = np.full(yes.shape, np.nan)
        for mark in marks:
            votes = judged(mark)
            yes[at[mark.item_id]] += votes == 1
            no[at[mark.item_id]] += votes == 0
        for settlement in settlements:
            settled[at[settlement.item_id]] = judged(settlement)
        return cls(scheme, items, marks, yes, no, settled)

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
