"""What a team says of a model, as plain JSON."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real

from mlrounds_client.results import Diagnosis

FORMAT = 1


def account(
    params: Mapping[str, object] | None,
    losses: Iterable[float],
    commit: str,
    hypothesis: str,
    parent: Diagnosis | int | None,
) -> dict[str, object]:
    """What the team says of how it came to a model."""
    return {
        "params": {str(knob): plain(value) for knob, value in (params or {}).items()},
        "losses": [it if math.isfinite(it) else None for it in map(float, losses)],
        "commit": commit,
        "hypothesis": hypothesis,
        "parent_run": parent.id if isinstance(parent, Diagnosis) else parent,
    }


def plain(value: object) -> str | int | float | None:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    return str(value)[:200]
