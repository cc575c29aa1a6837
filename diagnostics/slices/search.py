"""Tries every condition and every pair of them at once, on rows packed 64 to a word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, xlogy

from diagnostics.metrics.rows import Floats
from diagnostics.slices.condition import Condition
from diagnostics.slices.matching import Cells, Mask

Bits = NDArray[np.uint64]

# The most that errors spread evenly may raise any slice. Every run is searched, so it is strict.
RISK = 0.02
MOST_SLICES = 5
FEWEST_ROWS = 10
# Given enough rows any difference is significant. A slice must also raise the odds this much.
LEAST_ODDS_RATIO = 1.5
# In a wide table, pairs are made of this many conditions, from the columns most telling alone.
PAIRED_CONDITIONS = 200
# Only so many of the strongest are checked against the groups and against each other.
SHORTLIST = 200


@dataclass(frozen=True)
class _Tried:
    """Pairs of conditions by number. A condition alone is paired with itself."""

    first: NDArray[np.intp]
    second: NDArray[np.intp]
    # The evidence that each must show, given all that was tried.
    bar: Floats


def search(
    columns: Sequence[Cells], bad: Mask, units: NDArray[np.int64]
) -> list[tuple[tuple[Condition, ...], Mask]]:
    """Slices with too many `bad` rows, and their rows. None is explained by an earlier one."""
    conditions, packed, owners = [], [], []
    for number, cells in enumerate(columns):
        for condition in cells.conditions():
            meets = cells.meet(condition)
            if FEWEST_ROWS <= np.count_nonzero(meets) <= len(bad) - FEWEST_ROWS:
                conditions.append(condition)
                packed.append(_pack(meets))
                owners.append(number)
    if not conditions or bad.all() or not bad.any():
        return []
    bits, bad_bits = np.array(packed), _pack(bad)
    tried = _shortlist(bits, np.unique(owners, return_inverse=True)[1], bad_bits, bad)
    inside = bits[tried.first] & bits[tried.second]
    clumping = _clumping(inside, bad, units)
    found: list[tuple[tuple[Condition, ...], Mask]] = []
    left, standing = _pack(np.ones(len(bad), bool)), np.ones(len(inside), bool)
    while standing.any() and len(found) < MOST_SLICES:
        # Rows of the slices already found are set aside, so that the next one says something new.
        sets = (inside & left, inside & left & bad_bits, left, left & bad_bits)
        n, wrong, total, all_wrong = (_count(it) for it in sets)
        margin = _evidence(n, wrong, total, all_wrong, clumping) - tried.bar
        standing &= margin > 0
        if standing.any():
            best = np.where(standing, margin, -np.inf).argmax()
            numbers = sorted({tried.first[best], tried.second[best]})
            rule = tuple(conditions[number] for number in numbers)
            found.append((rule, _unpack(inside[best], len(bad))))
            left &= ~inside[best]
    return found


def _shortlist(bits: Bits, owners: NDArray[np.intp], bad_bits: Bits, bad: Mask) -> _Tried:
    """Half the risk goes to columns and half to pairs of columns, each sharing its part out."""
    total, all_wrong, sizes = len(bad), int(bad.sum()), np.bincount(owners)
    alone = _evidence(_count(bits), _count(bits & bad_bits), total, all_wrong)
    strength = np.zeros(len(sizes))
    np.maximum.at(strength, owners, alone)
    paired = np.argsort(-strength[owners], kind="stable")[:PAIRED_CONDITIONS]
    # Pairs left untried still count, since the errors had a say in leaving them out.
    pairs_of_columns = len(sizes) * (len(sizes) + 1) / 2
    n, wrong = np.zeros((2, len(paired), len(paired)))
    chosen = bits[paired]
    for at in range(len(paired)):
        both = chosen[at] & chosen[at + 1 :]
        n[at, at + 1 :], wrong[at, at + 1 :] = _count(both), _count(both & bad_bits)
    one, other = np.nonzero((n >= FEWEST_ROWS) & (wrong * total > n * all_wrong))
    together = _evidence(n[one, other], wrong[one, other], total, all_wrong)
    each, one, other = np.arange(len(bits)), paired[one], paired[other]
    rivals = np.concatenate(
        [len(sizes) * sizes[owners], pairs_of_columns * sizes[owners[one]] * sizes[owners[other]]]
    )
    bar = ndtri(RISK / 2 / rivals) ** 2
    margin = np.concatenate([alone, together]) - bar
    # A slice of one condition is never crowded out by the many variations on the strongest.
    best = np.argsort(-margin, kind="stable")[:SHORTLIST]
    best = np.union1d(best, np.argsort(-margin[: len(bits)], kind="stable")[:SHORTLIST])
    best = best[margin[best] > 0]
    return _Tried(np.append(each, one)[best], np.append(each, other)[best], bar[best])


def _evidence(
    n: Floats,
    wrong: Floats,
    total: Floats | int,
    all_wrong: Floats | int,
    clumping: Floats | float = 1.0,
) -> Floats:
    """The G statistic of a slice against the other rows, less half a row as in Yates's test."""
    right, wrong_outside = n - wrong, all_wrong - wrong
    right_outside = total - n - wrong_outside
    cells = np.array([wrong, right, wrong_outside, right_outside]) / clumping
    rate = all_wrong / np.maximum(total, 1)
    expected = np.array([n * rate, n * (1 - rate), (total - n) * rate, (total - n) * (1 - rate)])
    expected /= clumping
    cells += np.array([[-0.5], [0.5], [0.5], [-0.5]])
    counts = (cells[0] > expected[0]) & (n >= FEWEST_ROWS)
    counts &= wrong * right_outside >= LEAST_ODDS_RATIO * right * wrong_outside
    statistic = np.zeros(len(n))
    cells, expected = cells[:, counts], expected[:, counts]
    statistic[counts] = 2 * xlogy(cells, cells / expected).sum(axis=0)
    return statistic


def _clumping(inside: Bits, bad: Mask, units: NDArray[np.int64]) -> Floats:
    """How many rows of each slice count as one, because rows of a group go wrong together."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    effects, together = np.ones(len(inside)), np.flatnonzero(sizes[unit] > 1)
    if len(sizes) == 1 or not len(together):
        return effects
    # The variance of the slice's excess of errors, were rows independent.
    rate, n, wrong = bad.mean(), _count(inside), _count(inside & _pack(bad))
    shares, within = n / len(bad), wrong * (1 - rate) ** 2 + (n - wrong) * rate**2
    apart = (1 - shares) ** 2 * within + shares**2 * (len(bad) * rate * (1 - rate) - within)
    # Only rows that have company add to it, and where units are just copies they are few.
    surprise, unit = bad[together] - rate, np.unique(unit[together], return_inverse=True)[1]
    for at, bits in enumerate(inside):
        scores = (_unpack(bits, len(bad))[together] - shares[at]) * surprise
        added = np.square(np.bincount(unit, scores)).sum() - np.square(scores).sum()
        effects[at] += max(0.0, added / apart[at])
    return effects


def _pack(mask: Mask) -> Bits:
    words = np.zeros(-(-len(mask) // 64) * 8, np.uint8)
    words[: -(-len(mask) // 8)] = np.packbits(mask)
    return words.view(np.uint64)


def _unpack(bits: Bits, count: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), count=count).view(bool)


def _count(bits: Bits) -> Floats:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1), np.float64)
