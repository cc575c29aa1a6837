"""The one way from raw columns to features, for frames in training and JSON rows in serving."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Column
from diagnostics.predictor import dates, pictures
from diagnostics.predictor.compiled import Floats, Ints, require
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.text import Vocabulary


@dataclass(frozen=True)
class Cells:
    """Checked values, a column for each of the encoder's columns of that kind."""

    numbers: Floats
    codes: Floats
    dates: Sequence[NDArray[np.datetime64]]
    images: Sequence[Sequence[bytes | None]]
    texts: Sequence[Sequence[str | None]]


@dataclass(frozen=True)
class Encoder:
    """Learnt from the training rows' inputs. It never sees a label."""

    inputs: tuple[Column, ...]
    # A category's code is its position here. The code after the last means missing or unseen.
    categories: dict[str, tuple[str, ...]]
    vocabularies: dict[str, Vocabulary]

    def __post_init__(self) -> None:
        names = {column.name for column in self.inputs}
        require(0 < len(names) == len(self.inputs) and not self.names("id"), "input columns")
        require(list(self.categories) == self.names("category", "boolean"), "categories")
        require(list(self.vocabularies) == self.names("text"), "vocabularies")

    def names(self, *types: str) -> list[str]:
        return [column.name for column in self.inputs if column.type in types]

    @cached_property
    def dense_features(self) -> list[tuple[str, int]]:
        """For each dense feature, its column and how many codes it has. Zero for a number."""
        return [
            *((name, 0) for name in self.names("number")),
            *((name, len(known) + 1) for name, known in self.categories.items()),
            *((name, levels) for name in self.names("date") for levels in dates.LEVELS),
            *((name, 0) for name in self.names("image") for _ in range(pictures.WIDTH)),
        ]

    @cached_property
    def levels(self) -> Ints:
        return np.array([levels for _, levels in self.dense_features], np.int64)

    @property
    def term_count(self) -> int:
        return sum(vocabulary.width for vocabulary in self.vocabularies.values())

    def owned_by(self, names: Sequence[str]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which dense features and which terms come from the named columns."""
        dense = np.array([name in names for name, _ in self.dense_features], bool)
        texts = np.array([name in names for name in self.vocabularies], bool)
        widths = np.array([words.width for words in self.vocabularies.values()], np.int64)
        return dense, np.repeat(texts, widths)

    def encode(self, cells: Cells) -> Features:
        blocks = [cells.numbers, cells.codes]
        blocks += map(dates.date_parts, cells.dates)
        blocks += map(pictures.picture_features, cells.images)
        dense = np.ascontiguousarray(np.concatenate(blocks, axis=1))
        terms, first_slot = Sparse.empty(len(dense)), 0
        for vocabulary, texts in zip(self.vocabularies.values(), cells.texts, strict=True):
            terms = terms.beside(vocabulary.encode(texts, first_slot))
            first_slot += vocabulary.width
        return Features(dense, terms)
