"""A pool of backgrounds: its stored form, and the part of it that training never sees."""

from collections.abc import Sequence
from random import Random
from typing import IO

import numpy as np

from diagnostics import arrays

FORMAT = 1
# Fewer would leave nothing to vary, once some are kept out.
FEWEST = 4
_KEPT_OUT = 0.25
_KIND = "pool of backgrounds"

Backgrounds = tuple[bytes, ...]


def divide(pool: Sequence[bytes], seed: int) -> tuple[Backgrounds, Backgrounds]:
    """Those that training uses, and those kept out to test whether it memorised them."""
    # Sorted first, so that the files' names and order cannot matter.
    shuffled = Random(seed).sample(sorted(pool), len(pool))
    cut = max(FEWEST // 2, round(_KEPT_OUT * len(pool)))
    return tuple(shuffled[cut:]), tuple(shuffled[:cut])


def save_pool(pool: Sequence[bytes], file: IO[bytes]) -> None:
    held: arrays.Arrays = {"images": np.frombuffer(b"".join(pool), np.uint8)}
    arrays.save(file, _KIND, FORMAT, [len(image) for image in pool], held)


def load_pool(file: IO[bytes]) -> Backgrounds:
    sizes, held = arrays.load(file, _KIND, FORMAT, list[int])
    return tuple(it.tobytes() for it in np.split(held["images"], np.cumsum(sizes)[:-1]))
