"""How the classes fall among the parts. Of test, pages learn these counts and nothing more."""

from dataclasses import dataclass

import numpy as np

from diagnostics.split import Part, Split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.truth import truth


@dataclass(frozen=True)
class ClassCount:
    name: str
    # Every labelled part that the split has, in order, with 0 where the class is absent.
    rows: dict[Part, int]

    @property
    def absent_from(self) -> tuple[Part, ...]:
        return tuple(part for part, count in self.rows.items() if not count)


def class_counts(table: Table, target: Target, split: Split) -> tuple[ClassCount, ...]:
    """Empty for a quantity. `table` needs only the target's columns."""
    if not target.classes:
        return ()
    if target.labels:
        return tuple(
            ClassCount(f"{label.column}: {count.name}", count.rows)
            for label in target.labels
            for count in class_counts(table, label, split)
        )
    labels = truth(table, target)
    counts = {}
    for part in split.sizes:
        if part != "unlabelled":
            known = labels[split.positions(part)]
            known = known[~np.isnan(known)].astype(np.int64)
            counts[part] = np.bincount(known, minlength=len(target.classes))
    return tuple(
        ClassCount(name, {part: int(rows[at]) for part, rows in counts.items()})
        for at, name in enumerate(target.classes)
    )
