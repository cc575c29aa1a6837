"""What runs in an uploaded graph's own process, and what passes to it and from it."""

import time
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


class Reply(msgspec.Struct, array_like=True):
    failure: str | None = None
    shape: tuple[int, ...] = ()
    said: Packed | None = None
    cpu_seconds: float = 0.0


_sessions: list["InferenceSession"] = []


def answer(message: bytes) -> bytes:
    """The first message is the graph, and each later one a `Call`. Each gets a `Reply`."""
    reply = Reply()
    try:
        if _sessions:
            reply = _run(_sessions[0], msgspec.msgpack.decode(message, type=Call))
        else:
            _sessions.append(runtime.session(message, threads=1))
    except Exception as error:  # noqa: BLE001  (ONNX Runtime's share no other base class)
        reply = Reply(f"{' '.join(str(error).split()):.400}")
    return msgspec.msgpack.encode(reply)


def _run(session: "InferenceSession", call: Call) -> Reply:
    began = time.thread_time()
    (said,) = session.run([call.output], {name: it.tensor for name, it in call.inputs.items()})
    packed = Packed.of(said) if said.size <= call.most else None
    return Reply(None, said.shape, packed, time.thread_time() - began)
