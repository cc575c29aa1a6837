"""Runs an uploaded graph in a process of its own, and holds that process to its limits.

ONNX Runtime cannot be interrupted within an operator, and its arena bounds only tensors. Only a
process can be stopped at any moment, or crash alone.
"""

import os
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from queue import LifoQueue

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.predictor.feeds import Tensor
from diagnostics.predictor.graph_process import Call, Packed, Reply

# Memory fills at a few gigabytes a second, so a process passes its limit by tens of megabytes.
LOOK_SECONDS = 0.01
# While loading, for each byte of the graph. Trees take the most.
_LOADING_FACTOR = 20
# A process that keeps more than this of a request's working memory is replaced.
_KEPT_BYTES = 100 * limits.MB
_PROGRAM = "from diagnostics.predictor.graph_process import main; main()"
_USE_LESS = "Send fewer rows at a time, or use a smaller model."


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


class _Process:
    def __init__(self, model: NDArray[np.uint8]) -> None:
        # Imported here so that only the export of a graph needs it.
        import psutil

        self._line, theirs = Pipe()
        program = ["-c", _PROGRAM, str(theirs.fileno()), str(limits.ONNX_LOAD_SECONDS)]
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", *program],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                # So that Ctrl-C leaves it to answer the request under way.
                start_new_session=True,
            )
        self._parent = os.getpid()
        self.stop = weakref.finalize(self, _stop, self._child, self._line, self._parent)
        self._watched, self._gone = psutil.Process(self._child.pid), psutil.NoSuchProcess
        self.cpu_seconds = 0.0
        self.loaded_bytes = limits.ONNX_PROCESS_BYTES + _LOADING_FACTOR * len(model)
        too_slow = f"The model was stopped at the limit of {limits.ONNX_LOAD_SECONDS} s to load."
        self._ask(model.data, "ONNX Runtime cannot load this model", Refused(too_slow))
        self.loaded_bytes = self.resident()

    @property
    def usable(self) -> bool:
        return self._parent == os.getpid() and self._child.poll() is None

    def resident(self) -> int:
        """Not a limit on addresses, which macOS does not enforce."""
        with suppress(self._gone):
            return self._watched.memory_info().rss
        return 0

    def run(self, inputs: dict[str, Tensor], output: str, most: int, deadline: float) -> Reply:
        packed = {name: Packed.of(tensor) for name, tensor in inputs.items()}
        too_slow = Refused(
            f"The model was stopped at the limit of {limits.ONNX_SECONDS} s for a request. "
            + _USE_LESS,
            field="rows",
        )
        if (seconds := deadline - time.monotonic()) <= 0:
            raise too_slow
        call = msgspec.msgpack.encode(Call(packed, output, most, seconds))
        reply = self._ask(call, "The model fails on these rows", too_slow)
        self.cpu_seconds += reply.cpu_seconds
        return reply

    def _ask(self, message: bytes | memoryview, fails: str, too_slow: Refused) -> Reply:
        try:
            self._line.send_bytes(message)
            while not self._line.poll(LOOK_SECONDS):
                if self.resident() > self.loaded_bytes + limits.ONNX_WORKING_BYTES:
                    raise Refused(
                        "The model was stopped at the limit of "
                        f"{limits.ONNX_WORKING_BYTES // limits.MB:,} MB of working memory. "
                        + _USE_LESS,
                        field=too_slow.field,
                    )
            reply = msgspec.msgpack.decode(self._line.recv_bytes(), type=Reply)
        except (EOFError, OSError):
            self.stop()
            if self._child.returncode == -signal.SIGALRM:
                raise too_slow from None
            raise Refused(f"{fails}: its process crashed.") from None
        except BaseException:
            # Its answer may still come, and would be taken for the next caller's.
            self.stop()
            raise
        if reply.failure is not None:
            raise Refused(f"{fails}: {reply.failure}")
        return reply


def _stop(child: "subprocess.Popen[bytes]", line: Connection, parent: int) -> None:
    if os.getpid() == parent:  # A fork holds a copy of the handle, but the process is not its own.
        child.kill()
        child.communicate()
    line.close()
