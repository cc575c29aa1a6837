"""A uniform sample of a stream that many workers each see a part of.

Every row gets a random priority, and the sample of any period is its rows of lowest priority. So
workers need not talk to each other, and a batch of 1,000 rows counts as 1,000 single ones do.
"""

import heapq
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

# The priority of a row that is kept only for being recent. It is in no random sample.
RECENT_ONLY = 1.0


class Lottery:
    """One worker's share of one period."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self._size, self._random = size, random
        self._lowest = np.empty(0)
        # A row above this priority can no longer be in the period's sample.
        self.bar = 1.0

    def offer(self, rows: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Which of the next rows get in, and their priorities. The others' are never drawn."""
        count = int(self._random.binomial(rows, self.bar))
        if not count:
            return np.empty(0, np.int64), np.empty(0)
        places = np.sort(self._random.choice(rows, count, replace=False, shuffle=False))
        priorities = self._random.random(count) * self.bar
        self._lowest = np.concatenate([self._lowest, priorities])
        if len(self._lowest) >= self._size:
            self._lowest = np.partition(self._lowest, self._size - 1)[: self._size]
            self.bar = float(self._lowest[-1])
        inside = priorities <= self.bar
        return places[inside], priorities[inside]


def outranked(priorities: Sequence[float], size: int) -> list[int]:
    """The places, in order of arrival, of rows that `size` later rows come before.

    Those are in the sample of no period that ends now, however many old rows expire.
    """
    lowest: list[float] = []
    spare = []
    for place in reversed(range(len(priorities))):
        if len(lowest) < size:
            heapq.heappush(lowest, -priorities[place])
        elif priorities[place] < -lowest[0]:
            heapq.heapreplace(lowest, -priorities[place])
        else:
            spare.append(place)
    return spare


def latest(requests: Sequence[Hashable], size: int) -> list[int]:
    """The places of one row from each of the newest requests, and of more if those are too few."""
    # At random within a request, whose rows may have been sent in sorted order.
    shuffled = np.random.default_rng(0).permutation(len(requests)).tolist()
    chosen = set(sorted({requests[place]: place for place in shuffled}.values())[-size:])
    others = [place for place in shuffled if place not in chosen]
    return sorted([*chosen, *others[: size - len(chosen)]])
