"""How far reviewers agree, beyond what chance would give."""

from collections import Counter
from itertools import combinations

import numpy as np

from diagnostics.metrics.rows import Floats


def alpha(yes: Floats, no: Floats) -> float | None:
    """Krippendorff's alpha, from counts of reviewers with the shape (example, category).

    Two marks are as far apart as the number of categories they differ on. With one category, or
    with exactly one ticked in every mark, that is the usual nominal alpha. It is None when no
    example has two marks, or when all the marks are the same.
    """
    paired = yes + no >= 2
    yes, no = yes * paired, no * paired
    observed = (yes * no / np.maximum(yes + no - 1, 1)).sum()
    all_yes, all_no = yes.sum(axis=0), no.sum(axis=0)
    expected = (all_yes * all_no / np.maximum(all_yes + all_no - 1, 1)).sum()
    return float(1 - observed / expected) if expected else None


def majority(yes: Floats, no: Floats) -> Floats:
    """One vote for each example: 1 or 0, a half for a tie, and NaN where nobody has judged."""
    return np.where(yes + no > 0, (np.sign(yes - no) + 1) / 2, np.nan)


def deal(examples: int, reviewers: int, overlap: float) -> list[tuple[int, ...]]:
    """Who looks at each example. The share `overlap`, spread evenly, gets a second opinion."""
    hands: list[tuple[int, ...]] = []
    loads = [0] * reviewers
    shared: Counter[frozenset[int]] = Counter()
    for at in range(examples):
        doubled = round((at + 1) * overlap) > round(at * overlap)
        # Those with the least to do; of them, the two who have been compared the least.
        options = combinations(range(reviewers), min(1 + doubled, reviewers))
        hand = min(options, key=lambda it: (sum(loads[who] for who in it), shared[frozenset(it)]))
        shared[frozenset(hand)] += 1
        for who in hand:
            loads[who] += 1
        hands.append(hand)
    return hands
