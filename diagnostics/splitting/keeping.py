"""What a new split owes to the past: sealed rows stay in test, and old rows keep their part."""

import numpy as np

from diagnostics.errors import Refused
from diagnostics.phrases import counted
from diagnostics.split import Split, SplitPlan
from diagnostics.splitting.cells import Floats, Ints, Mask
from diagnostics.splitting.dealing import LABELLED, Deal


class SealInTheWay(Refused):
    """The plan would work if the team first released its sealed test rows."""


def keep_sealed(deal: Deal, sealed: Mask, plan: SplitPlan) -> list[str]:
    held = deal.with_units(sealed) & deal.labelled
    joined, rows = int((held & ~sealed).sum()), int(deal.labelled.sum())
    if plan.group is not None and joined > sealed.sum() and held.sum() > rows / 2:
        raise SealInTheWay(
            f"The sealed test rows are spread over so many groups of “{plan.group}” that keeping "
            f"those groups whole would put {held.sum():,} of {rows:,} rows in test. "
            "Release the sealed rows to split by this group.",
            field="group",
        )
    deal.place(held, "test")
    if not held.any():
        return []
    others = f", and so do their copies and groups ({counted(joined)})" if joined else ""
    return [f"Rows sealed by an earlier split stay in test ({held.sum() - joined:,}){others}."]


def set_aside(labels: Floats, units: Ints, foreign: Mask) -> list[str]:
    """Withholds the labels of sealed rows that test may not take, so that no part takes them."""
    aside = np.isin(units, units[foreign]) & ~np.isnan(labels)
    labels[aside] = np.nan
    if not aside.any():
        return []
    return [
        f"The sealed test rows of other sources, with their copies ({counted(aside.sum())}), are "
        "set aside as unlabelled. They stay sealed, and are neither trained on nor scored."
    ]


def keep_earlier(deal: Deal, ids: Ints, earlier: Split, plan: SplitPlan) -> list[str]:
    for part in LABELLED:
        deal.place(np.isin(ids, earlier.ids_in(part)), part)
    new = int(deal.free.sum())
    # Under a split column, a new row goes where the column says.
    if plan.split_column is None:
        deal.join(deal.labelled)
    return [f"Existing rows keep their part, with {counted(new, 'new row')} added."] if new else []
