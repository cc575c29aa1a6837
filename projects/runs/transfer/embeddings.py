"""A project's own shelf of embeddings. Only jobs import this."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import IO

from diagnostics.pretrained.memory import Batch, Memory, remembering
from projects.files import store
from projects.runs.transfer.models import Embeddings


@dataclass(frozen=True)
class ProjectShelf:
    project_id: int

    def openers(self, key: str) -> list[Callable[[], IO[bytes]]]:
        kept = Embeddings.objects.filter(project=self.project_id, backbone=key)
        return [partial(batch.file.open, "rb") for batch in kept]

    def add(self, key: str, batch: Batch) -> None:
        # Apart from the job's results, since they stay true even if it is cancelled.
        file = store.keep(batch.save, ".embeddings")
        Embeddings.objects.create(project_id=self.project_id, backbone=key, file=file)


def embeddings_of(project_id: int) -> AbstractContextManager[Memory]:
    """Wrap in it whatever may encode one of the project's tables."""
    return remembering(ProjectShelf(project_id))
