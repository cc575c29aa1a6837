"""Runs an uploaded graph in a confined process.

ONNX Runtime cannot be interrupted within an operator, and its arena bounds only tensors.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.confinement import Confined, Stopped
from diagnostics.errors import Refused
from diagnostics.predictor.feeds import Tensor
from diagnostics.predictor.graph_process import Call, Packed, Reply, answer

# While loading, for each byte of the graph. Trees take the most.
_LOADING_FACTOR = 20
# A process that keeps more than this of a request's working memory is replaced.
_KEPT_BYTES = 100 * limits.MB


class Keeper:
    """A process starts when it is first needed, and again after it has been stopped."""

    def __init__(self, model: NDArray[np.uint8], processes: int = 1) -> None:
        self._model = model
        self._idle = LifoQueue[_Process | None]()
        for _ in range(processes):
            self._idle.put(None)
        self.cpu_seconds = 0.0

    @contextmanager
    def process(self) -> Iterator["_Process"]:
        """Waits for one to be free."""
        process = self._idle.get()
        try:
            if not (process and process.usable):
                process = _Process(self._model)
            process.cpu_seconds = 0.0
            yield process
            self.cpu_seconds += process.cpu_seconds
        finally:
            if process and process.resident() > process.loaded_bytes + _KEPT_BYTES:
                process.stop()
            self._idle.put(process)


class _Process(Confined):
    def __init__(self, model: NDArray[np.uint8]) -> None:
        super().__init__(answer)
        self.cpu_seconds = 0.0
        seconds = limits.ONNX_LOAD_SECONDS
        most = limits.ONNX_WORKING_BYTES + limits.ONNX_PROCESS_BYTES + _LOADING_FACTOR * len(model)
        try:
            failure = _read(self.call(model.data, seconds, most)).failure
        except Stopped as stopped:
            failure = {
                "time": f"it passed the limit of {seconds} s.",
                "memory": f"it passed the limit of {most // limits.MB:,} MB of memory.",
                "crash": "its process crashed.",
            }[stopped.why]
        if failure is not None:
            self.stop()
            raise Refused(f"ONNX Runtime cannot load this model: {failure}")
        self.loaded_bytes = self.resident()

    def run(self, inputs: dict[str, Tensor], output: str, most: int, deadline: float) -> Reply:
        packed = {name: Packed.of(tensor) for name, tensor in inputs.items()}
        call = msgspec.msgpack.encode(Call(packed, output, most))
        memory = self.loaded_bytes + limits.ONNX_WORKING_BYTES
        try:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise Stopped("time")
            reply = _read(self.call(call, seconds, memory))
        except Stopped as stopped:
            raise _refusal(stopped) from stopped
        if reply.failure is not None:
            raise Refused(f"The model fails on these rows: {reply.failure}")
        self.cpu_seconds += reply.cpu_seconds
        return reply


def _read(reply: bytes) -> Reply:
    return msgspec.msgpack.decode(reply, type=Reply)


def _refusal(stopped: Stopped) -> Refused:
    if stopped.why == "crash":
        return Refused("The model fails on these rows: its process crashed.", field="rows")
    limit = {
        "time": f"{limits.ONNX_SECONDS} s",
        "memory": f"{limits.ONNX_WORKING_BYTES // limits.MB:,} MB of working memory",
    }[stopped.why]
    return Refused(
        f"The model was stopped at the limit of {limit} for a request. "
        "Send fewer rows at a time, or use a smaller model.",
        field="rows",
    )
