"""The one way from raw columns to features, for frames in training and JSON rows in serving."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Column
from diagnostics.predictor import dates, pictures
from diagnostics.predictor.compiled import Floats, Ints, require
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.text import Vocabulary
from diagnostics.pretrained.backbones import Backbone
from diagnostics.pretrained.embedders import Embedder, Vectors, embedder_of

Embed = Callable[[Embedder, Sequence[bytes | str]], Vectors]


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
    # The image and text columns that a pretrained network reads, instead of pixels and terms.
    backbones: dict[str, Backbone] = field(default_factory=dict)

    def __post_init__(self) -> None:
        types = {column.name: column.type for column in self.inputs}
        require(0 < len(types) == len(self.inputs) and not self.names("id"), "input columns")
        require(list(self.categories) == self.names("category", "boolean"), "categories")
        require(list(self.vocabularies) == self._plain("text"), "vocabularies")
        for name, backbone in self.backbones.items():
            require(backbone.can_read(types.get(name)), "backbones")
        # Now, so that missing weights stop a predictor from loading and not from answering.
        for name, embedder in self._embedders.items():
            require(embedder.backbone.width == self.backbones[name].width, "backbones")

    def names(self, *types: str) -> list[str]:
        return [column.name for column in self.inputs if column.type in types]

    def _plain(self, kind: str) -> list[str]:
        return [name for name in self.names(kind) if name not in self.backbones]

    @cached_property
    def _embedders(self) -> dict[str, Embedder]:
        return {name: embedder_of(backbone) for name, backbone in self.backbones.items()}

    @property
    def backbone_bytes(self) -> int:
        """Weights that are not in the predictor's file, and that its process holds only once."""
        return sum({it.key: it.size_bytes for it in self.backbones.values()}.values())

    @cached_property
    def dense_features(self) -> list[tuple[str, int]]:
        """For each dense feature, its column and how many codes it has. Zero for a number."""
        return [
            *((name, 0) for name in self.names("number")),
            *((name, len(known) + 1) for name, known in self.categories.items()),
            *((name, levels) for name in self.names("date") for levels in dates.LEVELS),
            *((name, 0) for name in self._plain("image") for _ in range(pictures.WIDTH)),
            *((name, 0) for name, it in self.backbones.items() for _ in range(it.width)),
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

    def encode(self, cells: Cells, embed: Embed = Embedder.many) -> Features:
        blocks = [cells.numbers, cells.codes]
        blocks += map(dates.date_parts, cells.dates)
        images, words = cells.images, cells.texts
        embedded = []
        if self.backbones:
            pictured = dict(zip(self.names("image"), images, strict=True))
            written = dict(zip(self.names("text"), words, strict=True))
            embedded = [
                _embedded(embedder, pictured.pop(it) if it in pictured else written.pop(it), embed)
                for it, embedder in self._embedders.items()
            ]
            images, words = list(pictured.values()), list(written.values())
        blocks += [*map(pictures.picture_features, images), *embedded]
        dense = np.ascontiguousarray(np.concatenate(blocks, axis=1))
        terms, first_slot = Sparse.empty(len(dense)), 0
        for vocabulary, texts in zip(self.vocabularies.values(), words, strict=True):
            terms = terms.beside(vocabulary.encode(texts, first_slot))
            first_slot += vocabulary.width
        return Features(dense, terms)


def _embedded(embedder: Embedder, values: Sequence[bytes | str | None], embed: Embed) -> Floats:
    block = np.full((len(values), embedder.backbone.width), np.nan)
    if present := {row: value for row, value in enumerate(values) if value is not None}:
        block[list(present)] = embed(embedder, list(present.values()))
    return block
