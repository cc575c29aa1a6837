"""What a later model did with the rows that an earlier one was judged on."""

from dataclasses import dataclass

import numpy as np

from diagnostics.metrics.rows import Rows
from diagnostics.tallying.population import Ints


@dataclass(frozen=True)
class Changes:
    """Row ids. Only rows that both models were judged on are compared."""

    compared: Ints
    fixed: Ints
    broke: Ints
    # How many have another label now, which fixes or breaks a row with no change to the model.
    relabelled: int

    def among(self, ids: Ints) -> tuple[int, int]:
        """How many of these rows were fixed, and out of how many."""
        return int(np.isin(ids, self.fixed).sum()), int(np.isin(ids, self.compared).sum())


def changes(before: Rows, before_ids: Ints, after: Rows, after_ids: Ints) -> Changes:
    """A quantity is fixed when its miss is halved, and broke when it doubled and is now large."""
    assert before.predicted is not None and after.predicted is not None
    ids, then, now = np.intersect1d(before_ids, after_ids, return_indices=True)
    same = np.isclose(before.actual[then], after.actual[now], 0, 0, equal_nan=True)
    relabelled = len(ids) - int((same.all(axis=1) if before.has_several_labels else same).sum())
    if before.classes:
        erred, errs = before.wrong[then], after.wrong[now]
        return Changes(ids, ids[erred & ~errs], ids[~erred & errs], relabelled)
    was = np.abs(before.predicted - before.actual)[then]
    has = np.abs(after.predicted - after.actual)[now]
    typical = was.mean() if len(was) else 0
    return Changes(ids, ids[has < was / 2], ids[(has > 2 * was) & (has > typical)], relabelled)
