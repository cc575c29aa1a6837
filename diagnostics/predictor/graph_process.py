"""The process in which one uploaded graph runs, and what passes to it and from it.

Messages are MessagePack, never pickles: whatever a faulty graph does here ends here.
"""

import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from diagnostics.predictor import runtime
from diagnostics.predictor.feeds import Tensor

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


class Packed(msgspec.Struct, array_like=True):
    dtype: str
    shape: tuple[int, ...]
    values: bytes | list[str]

    @classmethod
    def of(cls, tensor: Tensor) -> "Packed":
        values = tensor.ravel().tolist() if tensor.dtype == object else tensor.tobytes()
        return cls(tensor.dtype.str, tensor.shape, values)

    @property
    def tensor(self) -> Tensor:
        if isinstance(self.values, list):
            return np.array(self.values, object).reshape(self.shape)
        return np.frombuffer(self.values, self.dtype).reshape(self.shape)


class Call(msgspec.Struct, array_like=True):
    inputs: dict[str, Packed]
    output: str
    # Of an output with more values than this, only the shape is sent back.
    most: int
    seconds: float


class Reply(msgspec.Struct, array_like=True):
    failure: str | None = None
    shape: tuple[int, ...] = ()
    said: Packed | None = None
    cpu_seconds: float = 0.0


def _serve(line: Connection, load_seconds: float) -> None:
    # Left unhandled, the alarm ends the process even in the middle of an operator.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, load_seconds)
    session: InferenceSession | None = None
    while True:
        message, reply = line.recv_bytes(), Reply()
        try:
            if session is None:
                session = runtime.session(message, threads=1)
            else:
                reply = _answer(session, msgspec.msgpack.decode(message, type=Call))
        except Exception as error:  # noqa: BLE001  (ONNX Runtime's share no other base class)
            reply = Reply(f"{' '.join(str(error).split()):.400}")
        del message
        signal.setitimer(signal.ITIMER_REAL, 0)
        line.send_bytes(msgspec.msgpack.encode(reply))


def _answer(session: "InferenceSession", call: Call) -> Reply:
    signal.setitimer(signal.ITIMER_REAL, call.seconds)
    began = time.thread_time()
    (said,) = session.run([call.output], {name: it.tensor for name, it in call.inputs.items()})
    packed = Packed.of(said) if said.size <= call.most else None
    return Reply(None, said.shape, packed, time.thread_time() - began)


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes even if it is killed."""
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        _serve(Connection(int(sys.argv[1])), float(sys.argv[2]))
    except (EOFError, ConnectionError):
        os._exit(0)
