"""A few training rows beside their copies, and a few dev rows to hold them against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Cell, Column
from diagnostics.split import Part, Split
from diagnostics.synthesis.copying import Copier
from diagnostics.synthesis.plan import Synthesis
from diagnostics.synthesis.pool import Backgrounds
from diagnostics.table import Table

ROWS, COPIES, COLUMNS = 4, 3, 6
DEV_ROWS = 8

Row = dict[str, Cell]
Loader = Callable[[Sequence[str], NDArray[np.int64]], Table]
"""The named columns of the rows with these ids."""


@dataclass(frozen=True)
class Example:
    id: int
    original: Row
    copies: list[Row]


@dataclass(frozen=True)
class Preview:
    """Cells are as JSON carries them: images in base64. No label is among them."""

    columns: list[str]
    examples: list[Example]
    dev: list[Row]


def preview(
    load: Loader,
    split: Split,
    inputs: Sequence[Column],
    plan: Synthesis | None,
    seed: int,
    pool: Backgrounds,
) -> Preview:
    """With no plan, the rows come without copies."""
    columns = [it for it in inputs if not plan or plan.alters(it)]
    columns = sorted(columns, key=lambda it: it.type not in ("image", "text"))[:COLUMNS]
    names, ids = [it.name for it in columns], _some(split, "train", ROWS)
    table, copies = load(names, ids), []
    if plan:
        numbers = [it.name for it in columns if it.type == "number"]
        copier = Copier.of(plan, seed, pool, columns, load(numbers, split.ids_in("train")).frame)
        copies = [copier.copy(table, n).rows(ids, names) for n in range(min(plan.copies, COPIES))]
    examples = [
        Example(int(row), original, made)
        for row, original, *made in zip(ids, table.rows(ids, names), *copies, strict=True)
    ]
    dev = _some(split, "dev", DEV_ROWS)
    return Preview(names, examples, load(names, dev).rows(dev, names))


def _some(split: Split, part: Part, most: int) -> NDArray[np.int64]:
    """The same rows every time, so that only the settings change from one look to the next."""
    return np.sort(np.random.default_rng(0).permutation(split.ids_in(part))[:most])
