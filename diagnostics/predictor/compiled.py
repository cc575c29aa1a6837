"""Numba loops, and the checks that make them safe: Numba itself checks no bounds."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Numba is imported at the first call, so a process that never predicts never pays for it."""

    @cache
    def machine_code() -> Any:
        import numba

        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)

    return cast(Function, lambda *arguments: machine_code()(*arguments))


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"wrong {what}")


def require_array(array: NDArray[Any], dtype: type, shape: tuple[int, ...], what: str) -> None:
    """-1 in `shape` allows any length."""
    require(array.dtype == dtype and array.flags.c_contiguous, f"type of {what}")
    require(
        array.ndim == len(shape)
        and all(wanted in (-1, found) for wanted, found in zip(shape, array.shape, strict=True)),
        f"shape of {what}",
    )
    require(array.dtype.kind != "f" or np.isfinite(array).all(), f"values in {what}")


def require_within(indices: NDArray[Any], low: int, stop: int, what: str) -> None:
    require(not indices.size or (indices.min() >= low and indices.max() < stop), f"index in {what}")
