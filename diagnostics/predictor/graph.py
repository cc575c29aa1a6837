"""An uploaded ONNX model in the place of a fit. It was vetted before it was stored."""

import math
import time
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.predictor.compiled import Floats, require, require_array
from diagnostics.predictor.encoder import Cells, Encoder
from diagnostics.predictor.feeds import BadRow, Feed, Filler, Tensor
from diagnostics.predictor.graph_process import Reply
from diagnostics.predictor.keeper import Keeper

Scores = Literal["probabilities", "logits", "quantity"]

LARGEST_BATCH = 1_024
# Room for probabilities in half precision.
_SLACK = 0.01


# Stored as a list, since a union can hold only one type that is stored as an object.
class Graph(msgspec.Struct, frozen=True, eq=False, array_like=True, dict=True):
    model: NDArray[np.uint8]
    feeds: tuple[Feed, ...]
    # The rows that the graph takes at once, if it fixes that.
    batch: int | None
    output: str
    scores: Scores
    # For each of the model's classes, its position among the target's.
    order: tuple[int, ...]
    classes: int

    def check(self, encoder: Encoder, classes: int) -> None:
        require_array(self.model, np.uint8, (-1,), "graph")
        require(self.classes == classes and (self.scores == "quantity") == (not classes), "classes")
        require(set(self.order) <= set(range(classes)), "classes")
        require(len(self.order) > 1 or not classes, "classes")
        require(self.batch is None or 0 < self.batch <= LARGEST_BATCH, "batch")
        read = {feature.column for feed in self.feeds for feature in feed.features}
        require(read == {column.name for column in encoder.inputs}, "input columns")
        for feed in self.feeds:
            feed.check(encoder)

    @cached_property
    def keeper(self) -> Keeper:
        return Keeper(self.model)

    @cached_property
    def _fillers(self) -> dict[str, Filler]:
        return {}

    def predict(self, encoder: Encoder, cells: Cells) -> tuple[Floats, Floats | None]:
        """Quantities or class positions, and the probabilities of the classes."""
        return self.answers(self.run(encoder, cells))

    def run(self, encoder: Encoder, cells: Cells) -> Tensor:
        """The graph's own output, a row for each row."""
        count, fillers = len(cells.numbers), self._fillers
        if not fillers:
            fillers.update({feed.name: feed.filler(encoder) for feed in self.feeds})
        # Images go singly: it is as quick on a CPU, and memory does not grow with the request.
        step = self.batch or (1 if any(feed.picture for feed in self.feeds) else LARGEST_BATCH)
        blocks = []
        with self.keeper.process() as process:
            deadline = time.monotonic() + limits.ONNX_SECONDS
            for start in range(0, count, step):
                rows = slice(start, min(start + step, count))
                size = self.batch or rows.stop - start
                tensors = {name: _padded(fill(cells, rows), size) for name, fill in fillers.items()}
                reply = process.run(tensors, self.output, size * max(len(self.order), 1), deadline)
                blocks.append(self._by_row(reply, size)[: rows.stop - start])
        return np.concatenate(blocks) if blocks else np.empty((0, max(len(self.order), 1)))

    def _by_row(self, reply: Reply, rows: int) -> Tensor:
        widths = {0: [1], 2: [1, 2]}.get(len(self.order), [len(self.order)])
        if reply.said is None or math.prod(reply.shape) not in [rows * it for it in widths]:
            wanted = f"one for each of {len(self.order)} classes" if self.order else "one number"
            raise Refused(
                f"For {rows:,} row{'s' * (rows > 1)}, “{self.output}” has the shape "
                f"{list(reply.shape)}. A row needs {wanted}.",
                field="output",
            )
        return reply.said.tensor.reshape(rows, -1)

    def answers(self, said: Tensor) -> tuple[Floats, Floats | None]:
        said = said.astype(np.float64)
        unusable = ~(np.abs(said) <= limits.TARGET_SIZE)
        if self.scores == "logits" and said.shape[1] > 1:
            # The logarithm of a probability of zero.
            unusable &= ~(np.isneginf(said) & ~unusable.all(axis=1, keepdims=True))
        if unusable.any():
            fault = "the model gives no finite number. It may not take missing values."
            raise BadRow(int(unusable.any(axis=1).argmax()), fault)
        if self.scores == "quantity":
            return said[:, 0], None
        lone = said.shape[1] < len(self.order)
        if self.scores == "logits":
            said = np.column_stack([np.zeros(len(said)), said]) if lone else said
            shares = np.exp(said - said.max(axis=1, keepdims=True))
        elif not (fit := are_probabilities(said)).all():
            raise BadRow(int(fit.argmin()), "the model's scores are not probabilities.")
        else:
            shares = (np.column_stack([1 - said, said]) if lone else said).clip(0, 1)
        probabilities = np.zeros((len(said), self.classes))
        probabilities[:, self.order] = shares / shares.sum(axis=1, keepdims=True)
        # Of classes equally likely the model's own first is chosen, as its library would.
        return np.array(self.order, np.float64)[shares.argmax(axis=1)], probabilities


def are_probabilities(said: Floats) -> NDArray[np.bool_]:
    """By row. A lone column is the second of two classes."""
    within = ((said >= -_SLACK) & (said <= 1 + _SLACK)).all(axis=1)
    return np.asarray(within & ((said.shape[1] == 1) | (np.abs(said.sum(axis=1) - 1) <= _SLACK)))


def _padded(tensor: Tensor, rows: int) -> Tensor:
    return tensor if len(tensor) == rows else np.resize(tensor, (rows, *tensor.shape[1:]))
