"""Passes over a whole text, a few lines at a time so that they stay in the processor's cache."""

import io
import mmap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, TypeVar

import numpy as np
from numpy.typing import NDArray

Text = bytes | mmap.mmap
Block = NDArray[np.uint8]
Result = TypeVar("Result")

BLOCK_BYTES = 1 << 20


def text_of(file: IO[bytes]) -> Text:
    """Without a copy, which would take a tenth as long as reading the table."""
    if isinstance(file, io.BytesIO):
        return file.getvalue()
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def map_blocks(text: Text, function: Callable[[Block], Result], width: int = 0) -> list[Result]:
    """Each block ends where a line does. In a wide table, it is longer to hold enough lines."""
    size = int(BLOCK_BYTES * max(1, width / 700))
    whole, blocks, start = np.frombuffer(text, np.uint8), [], 0
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        blocks.append(whole[start:end])
        start = end
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, blocks) if len(blocks) > 1 else map(function, blocks))


def is_ascii(text: Text) -> bool:
    return all(map_blocks(text, lambda block: block.max() < 128))


def count_lines(text: Text) -> int:
    return sum(map_blocks(text, lambda block: int(np.count_nonzero(block == ord("\n")))))


def quotes_wrap_cells(text: Text, delimiter: str, quote: str) -> bool:
    """Whether every quote opens a cell, closes it on the same line, or is doubled inside it."""
    may_adjoin = np.zeros(256, bool)
    may_adjoin[list(f"{delimiter}{quote}\r\n".encode())] = True

    def check(block: Block) -> bool:
        quotes = np.flatnonzero(block == ord(quote))
        if len(quotes) % 2 or not len(quotes):
            return not len(quotes)
        outside = block.take(np.append(quotes[::2] - 1, quotes[1::2] + 1), mode="clip")
        breaks = np.logical_or.reduceat((block == ord("\n")) | (block == ord("\r")), quotes)
        return bool(may_adjoin.take(outside).all() and not breaks[::2].any())

    return all(map_blocks(text, check))
