"""Pictures are the bytes of PNG or JPEG files, which JSON carries in base64."""

from dataclasses import dataclass
from typing import IO

from diagnostics import packing

FORMAT = 1


@dataclass(frozen=True)
class HeatMap:
    row: int
    column: str
    actual: str
    predicted: str
    sentence: str
    image: bytes
    overlay: bytes
    # Top to bottom, left to right: how far hiding each region lowers the log-odds of what was
    # predicted, or how far it moves a quantity.
    grid: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Sheet:
    """Small pictures side by side: filters, or what they make of one row's image."""

    title: str
    about: str
    picture: bytes
    row: int | None = None


@dataclass(frozen=True)
class Word:
    word: str
    # How far the word alone raises the class's log-odds, or moves a quantity, from a usual word.
    push: float
    # How many training rows have it.
    rows: int


@dataclass(frozen=True)
class TopWords:
    column: str
    # A class, or "higher" or "lower" for a quantity.
    towards: str
    words: tuple[Word, ...]


@dataclass(frozen=True)
class Inside:
    heat_maps: tuple[HeatMap, ...] = ()
    filters: tuple[Sheet, ...] = ()
    activations: tuple[Sheet, ...] = ()
    top_words: tuple[TopWords, ...] = ()

    def save(self, file: IO[bytes]) -> None:
        packing.save(file, "look inside", FORMAT, self)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Inside":
        return packing.load(file, "look inside", FORMAT, cls)
