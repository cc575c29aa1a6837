"""A row's several labels in words."""

import numpy as np

from diagnostics.metrics.rows import Floats


def those_that_apply(names: tuple[str, ...], marks: Floats) -> str:
    """Such as “happy, calm (not known: sad)”."""
    unknown = _named(names, np.isnan(marks))
    return (_named(names, marks == 1) or "none") + (f" (not known: {unknown})" if unknown else "")


def mistakes(names: tuple[str, ...], actual: Floats, said: Floats) -> str:
    kinds = {"missed": actual - said == 1, "wrongly flagged": said - actual == 1}
    return "; ".join(f"{kind} {_named(names, at)}" for kind, at in kinds.items() if at.any())


def _named(names: tuple[str, ...], chosen: np.typing.NDArray[np.bool_]) -> str:
    return ", ".join(names[at] for at in np.flatnonzero(chosen))
