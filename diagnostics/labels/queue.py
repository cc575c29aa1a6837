"""Which rows to show to someone who is looking for wrong labels, and in what order."""

from dataclasses import dataclass

import numpy as np

from diagnostics.metrics.rows import Floats, Rows
from diagnostics.slices.matching import Mask
from diagnostics.slices.weak import counts_as_error
from diagnostics.tallying.population import Ints


@dataclass(frozen=True)
class Queue:
    # Positions among the rows, in the order to show them.
    places: Ints
    # Which of them are there as the random sample of dev rows that the model got right.
    at_random: Mask


def doubt(rows: Rows) -> Floats:
    """How strongly each prediction speaks against its label. Only the order means anything."""
    assert rows.predicted is not None
    if not rows.classes:
        return np.asarray(np.abs(rows.predicted - rows.actual))
    if rows.probabilities is None:
        return np.asarray(rows.predicted != rows.actual, np.float64)
    return np.asarray(-rows.probabilities[np.arange(len(rows)), rows.actual.astype(np.intp)])


def make_queue(rows: Rows, in_dev: Mask, size: int, seed: int) -> Queue:
    """`size` suspects, and half as many rows at random. `rows` are predicted out of sample.

    Dev is promised half of the suspects, or the far larger training part would crowd it out.
    """
    random = np.random.default_rng(seed)
    wrong = np.zeros(len(rows), bool)
    for side in (in_dev, ~in_dev):
        wrong[side] = counts_as_error(rows.where(side))
    shuffled = random.permutation(np.flatnonzero(wrong))
    ranked = shuffled[np.argsort(-doubt(rows)[shuffled], kind="stable")]
    chosen = in_dev[ranked] & (np.cumsum(in_dev[ranked]) <= -(-size // 2))
    chosen[np.flatnonzero(~chosen)[: size - chosen.sum()]] = True
    suspects = ranked[chosen]
    sample = random.permutation(np.flatnonzero(in_dev & ~wrong))[: -(-size // 2)]
    at_random = random.permutation(len(suspects) + len(sample)) < len(sample)
    places = np.empty(len(at_random), np.int64)
    places[at_random], places[~at_random] = sample, suspects
    return Queue(places, at_random)
