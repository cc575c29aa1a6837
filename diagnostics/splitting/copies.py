"""Which rows are copies of one example, as opposed to different examples that look the same.

Copies must stay on one side, or dev rewards memory. Rows that are equal by coincidence must not:
new data will repeat them too, and a dev part without such repeats overstates the error.
"""

from collections.abc import Sequence

import numpy as np

from diagnostics.columns import Column
from diagnostics.splitting.cells import Floats, Ints, Mask, crossed, firsts, numbered
from diagnostics.splitting.lookalikes import lookalikes
from diagnostics.table import Table

FEW_LEVELS = 100
# One pattern that fills this much of a table, such as a blank form, is a kind of example.
COMMON_ROWS = 50
COMMON_SHARE = 0.01


def equal_rows(table: Table, columns: Sequence[Column], rows: Ints) -> Ints:
    """Numbers `rows` so that those with the same cells in `columns` share a number."""
    tied = np.arange(len(rows))
    sets = np.zeros(len(rows), np.int64)
    # The most varied columns tell most rows apart, and only rows still tied are read further.
    for column in sorted(columns, key=lambda column: -column.distinct):
        sets = crossed(sets, numbered(table.frame[column.name].iloc[rows[tied]]))
        repeated = np.bincount(sets)[sets] > 1
        tied, sets = tied[repeated], sets[repeated]
        if not len(tied):
            break
    numbers = np.arange(len(rows))
    numbers[tied] = len(rows) + sets
    return numbered(numbers)


def find_copies(table: Table, inputs: Sequence[Column], classes: Ints) -> tuple[Ints, int]:
    """A number for each row that its copies share, and how many rows are merely equal."""
    rows = np.arange(len(table.frame))
    inputs = [column for column in inputs if column.distinct + bool(column.missing) > 1]
    if not inputs:
        return rows, 0
    images = [column.name for column in inputs if column.type == "image"]
    if images:
        # The picture is the example, whatever is written beside it.
        return lookalikes(table.frame[images[0]]), 0
    sets = equal_rows(table, inputs, rows)
    sizes = np.bincount(sets)
    if len(sizes) == len(rows):
        return rows, 0
    copied = _beyond_chance(sizes, len(rows) * _chance(table, inputs, firsts(sets)))
    copied &= ~_common(sets, sizes, classes)
    merely_equal = int(sizes[(sizes > 1) & ~copied].sum())
    return numbered(np.where(copied[sets], sets, len(sizes) + rows)), merely_equal


def _chance(table: Table, inputs: Sequence[Column], distinct: Ints) -> Floats:
    """For each distinct row, the chance that an unrelated example has the same cells.

    It is judged from the other distinct rows, so copies cannot vouch for themselves.
    """
    count = len(distinct)
    chance = np.ones(count)
    if len(inputs) == 1 and inputs[0].type != "text":
        return chance
    # Columns depend on each other (one-hot ones entirely), so each cell is also judged among the
    # rows that agree on the columns just before it, looking back a short way and a long way.
    everyone = np.zeros(count, np.int64)
    contexts = [everyone]
    for column in sorted(inputs, key=lambda column: (column.type != "text", column.distinct)):
        values = numbered(table.frame[column.name].iloc[distinct])
        others = np.bincount(values)[values] - 1
        few = column.distinct <= FEW_LEVELS and column.type != "text"
        likeliest = (others + (1 if few else np.mean(others > 0))) / count
        for at, context in enumerate(contexts):
            contexts[at] = narrower = crossed(context, values)
            matching, peers = np.bincount(narrower)[narrower], np.bincount(context)[context]
            likeliest = np.maximum(likeliest, (matching - 1) / peers)
        chance *= likeliest
        if contexts[-1].max() ** 2 > count:
            contexts = [*contexts[-2:], everyone]
        if chance.sum() * count < 1e-3:
            break
    return chance


def _beyond_chance(sizes: Ints, twins: Floats) -> Mask:
    """Among rows that expect about as many twins, repeats are copies if there are far too many."""
    twins = np.clip(twins, 1e-12, 30)
    band = numbered(np.floor(np.log10(twins)))
    # A Poisson count, given that the row was seen at all.
    expected = np.bincount(band, 1 - twins / np.expm1(twins))
    # The chances are rough, so where coincidence abounds a little of it turns up in every band.
    expected = expected.clip(0) + expected.sum().clip(0) / 200
    seen = np.bincount(band, sizes > 1)
    too_many: Mask = seen > 2 * expected + 4 * np.sqrt(expected)
    # In a table known to hold copies, an unlikely repeat is taken for one without further proof.
    copied: Mask = (sizes > 1) & (too_many[band] | (too_many.any() & (twins < 0.1)))
    return copied


def _common(sets: Ints, sizes: Ints, classes: Ints) -> Mask:
    large = sizes >= max(COMMON_ROWS, COMMON_SHARE * len(sets))
    # Oversampling also makes large sets, but it leaves their class almost no single rows.
    single = np.bincount(classes, sizes[sets] == 1) / np.bincount(classes).clip(1)
    natural: Mask = np.bincount(sets, single[classes]) / sizes > 0.1
    return large & natural
