"""A copy of a split table that can be handed to people who would like to know the test labels."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.goal import Goal
from diagnostics.split import Split
from diagnostics.table import Table


@dataclass(frozen=True)
class Hidden:
    # No test label is in it, nor anything computed from one.
    table: Table
    # The columns that scoring reads, with every label.
    answers: Table
    split: Split


def hide_test_labels(table: Table, goal: Goal, split: Split, withheld: Collection[str]) -> Hidden:
    # Files are often sorted by label, so a row's neighbours would give its label away.
    # The order is unseeded on purpose: nobody must be able to work it out.
    order = np.random.default_rng().permutation(len(split.ids))
    ids = np.arange(len(order), dtype=np.int64)
    parts = replace(
        split,
        ids=ids,
        parts=split.parts[order],
        units=pd.factorize(split.units[order])[0].astype(np.int64),
        notes=(),
    )
    columns = [column for column in table.columns if column.name not in withheld]
    frame = table.frame.loc[split.ids[order], [it.name for it in columns]].set_axis(pd.Index(ids))
    scored = tuple(column for column in columns if column.name in goal.columns)
    answers = Table(frame[[column.name for column in scored]].copy(), scored)

    targets = goal.target.columns
    # Rows that another split has sealed may be here as unlabelled, with their labels in the table.
    sealed = np.isin(ids, parts.ids_in("test", "unlabelled"))
    for target in targets:
        frame[target] = labels = frame[target].mask(sealed)
        if isinstance(labels.dtype, pd.CategoricalDtype) and table.column(target).words is None:
            frame[target] = labels.cat.remove_unused_categories()
    shown = tuple(_recount(it, frame[it.name]) if it.name in targets else it for it in columns)
    return Hidden(Table(frame, shown), answers, parts)


def _recount(column: Column, labels: "pd.Series[float]") -> Column:
    return replace(
        column,
        missing=int(labels.isna().sum()),
        distinct=int(labels.nunique()),
        mean=None if column.mean is None else float(labels.mean()),
        spellings=tuple(pair for pair in column.spellings if (labels == pair[0]).any()),
    )
