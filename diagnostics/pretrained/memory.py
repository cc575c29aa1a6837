"""Embeddings kept by content, so that an image or a text goes through its network once.

Inside `with remembering(shelf)`, every table that is encoded draws on that shelf and adds to it.
"""

import hashlib
import io
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Protocol

import numpy as np
from numpy.typing import NDArray

from diagnostics import packing
from diagnostics.errors import Refused
from diagnostics.pretrained.backbones import BACKBONES, data_folder
from diagnostics.pretrained.choice import PRETRAINED, embeddable
from diagnostics.pretrained.embedders import Embedder, Vectors, embedder_of
from diagnostics.progress import Progress, between, silent
from diagnostics.recipe import Recipe
from diagnostics.table import Table

FORMAT = 1
# Shelved this many at a time, so that a run which is stopped loses little of its work.
_BATCH = 2_000


@dataclass(frozen=True)
class Batch:
    # Row by row, the SHA-256 of a value and its embedding.
    digests: NDArray[np.uint8]
    vectors: Vectors

    def save(self, file: IO[bytes]) -> None:
        packing.save(file, "batch of embeddings", FORMAT, self)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Batch":
        return packing.load(file, "batch of embeddings", FORMAT, cls)


class Shelf(Protocol):
    """Batches that outlast the process, under their backbone's key."""

    def openers(self, key: str) -> Iterable[Callable[[], IO[bytes]]]: ...

    def add(self, key: str, batch: Batch) -> None: ...


class FolderShelf:
    """For `diagnose`, which has no project to keep them in."""

    @cached_property
    def _folder(self) -> Path:
        return data_folder() / "embeddings"

    def openers(self, key: str) -> Iterator[Callable[[], IO[bytes]]]:
        for path in (self._folder / key).glob("*.embeddings"):
            yield partial(io.FileIO, path)

    def add(self, key: str, batch: Batch) -> None:
        # A diagnosis is still worth having where nothing can be written.
        with suppress(OSError):
            (self._folder / key).mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self._folder / key / f"{uuid.uuid4().hex}.embeddings").open("xb") as file:
                batch.save(file)


@dataclass(frozen=True)
class Usage:
    """Distinct images and texts, by where their embeddings came from."""

    computed: int = 0
    reused: int = 0


class Memory:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._known: dict[Embedder, dict[bytes, Vectors]] = {}
        self.usage = Usage()

    def embed_ahead(
        self, table: Table, recipe: Recipe, unread: Collection[str], progress: Progress
    ) -> Progress:
        """Does the slow part of a run first, under its own name. Returns the progress left."""
        if recipe.features != PRETRAINED:
            return progress
        columns = embeddable(table.columns, [*unread, *recipe.drop])
        for place, column in enumerate(columns):
            step = between(progress, 0.6 * place / len(columns), 0.6 * (place + 1) / len(columns))
            backbone = BACKBONES[column.type]
            step(0, f"Loading {backbone.title}, which is downloaded on first use")
            self.embed(embedder_of(backbone), table.frame[column.name].dropna().tolist(), step)
        return between(progress, 0.6, 1)

    def embed(
        self, embedder: Embedder, values: Sequence[bytes | str], progress: Progress = silent
    ) -> Vectors:
        known, digests = self._known.setdefault(embedder, {}), list(map(_digest, values))
        wanted = {it: value for it, value in zip(digests, values, strict=True) if it not in known}
        if wanted:
            recalled = dict(self._recall(embedder.backbone.key, wanted))
            missing = {it: value for it, value in wanted.items() if it not in recalled}
            known |= recalled | dict(self._compute(embedder, missing, progress))
            before = self.usage
            self.usage = Usage(before.computed + len(missing), before.reused + len(recalled))
        return np.array([known[it] for it in digests], np.float32)

    def _recall(self, key: str, wanted: Collection[bytes]) -> Iterator[tuple[bytes, Vectors]]:
        for opener in self._shelf.openers(key):
            # What is lost or damaged is simply computed again.
            with suppress(Refused, OSError), opener() as file:
                batch = Batch.load(file)
                for digest, vector in zip(map(bytes, batch.digests), batch.vectors, strict=True):
                    if digest in wanted:
                        yield digest, vector.copy()

    def _compute(
        self, embedder: Embedder, missing: dict[bytes, bytes | str], progress: Progress
    ) -> Iterator[tuple[bytes, Vectors]]:
        from diagnostics.training.threads import cores  # Which imports this module's users.

        digests, stage = list(missing), f"Embedding {len(missing):,} with {embedder.backbone.title}"
        with ThreadPoolExecutor(cores()) as pool:
            for start in range(0, len(digests), _BATCH):
                some, vectors = digests[start : start + _BATCH], list[Vectors]()
                for vector in pool.map(embedder.one, map(missing.__getitem__, some)):
                    if len(vectors) % 20 == 0:
                        progress((start + len(vectors)) / len(digests), stage)
                    vectors.append(vector)
                keys = np.frombuffer(b"".join(some), np.uint8).reshape(len(some), -1)
                self._shelf.add(embedder.backbone.key, Batch(keys, np.array(vectors)))
                yield from zip(some, vectors, strict=True)


_current: ContextVar[Memory | None] = ContextVar("embeddings", default=None)


@contextmanager
def remembering(shelf: Shelf) -> Iterator[Memory]:
    memory = Memory(shelf)
    token = _current.set(memory)
    try:
        yield memory
    finally:
        _current.reset(token)


def embed(embedder: Embedder, values: Sequence[bytes | str]) -> Vectors:
    memory = _current.get()
    return memory.embed(embedder, values) if memory else embedder.many(values)


def _digest(value: bytes | str) -> bytes:
    content = value if isinstance(value, bytes) else value.encode(errors="replace")
    return hashlib.sha256(content).digest()
