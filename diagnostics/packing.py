"""Stores a typed value that has arrays anywhere inside it, in the `arrays` container."""

from collections import defaultdict
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics import arrays
from diagnostics.errors import Refused

Value = TypeVar("Value")


def pack(value: object) -> tuple[bytes, arrays.Arrays]:
    """The value as JSON, with a name in the place of each array, and the arrays by name."""
    held: dict[str, NDArray[Any]] = {}

    def set_aside(array: object) -> str:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"{type(array).__name__} cannot be stored")
        name = str(len(held))
        held[name] = array
        return name

    return msgspec.json.encode(value, enc_hook=set_aside), held


def save(file: IO[bytes], kind: str, version: int, value: object) -> None:
    header, held = pack(value)
    arrays.save(file, kind, version, msgspec.Raw(header), held)


def load(file: IO[bytes], kind: str, version: int, shape: type[Value]) -> Value:
    return _unpack(kind, shape, *arrays.load(file, kind, version, msgspec.Raw))


def load_part(file: IO[bytes], kind: str, version: int, shape: type[Value]) -> Value:
    """For a shape with only some of the stored value's fields. Other arrays are not read."""
    named: dict[str, NDArray[Any]] = defaultdict(lambda: np.empty(0))
    _unpack(kind, shape, arrays.load(file, kind, version, msgspec.Raw, only=())[0], named)
    return _unpack(kind, shape, *arrays.load(file, kind, version, msgspec.Raw, only=named))


def _unpack(kind: str, shape: type[Value], header: msgspec.Raw, held: arrays.Arrays) -> Value:
    try:
        return msgspec.json.decode(header, type=shape, dec_hook=lambda _, name: held[name])
    except (msgspec.DecodeError, KeyError) as error:
        raise Refused(f"The stored {kind} is damaged: {error}") from error
