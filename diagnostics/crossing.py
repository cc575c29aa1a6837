"""Which of two learning curves is lower at which size, and where they cross."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diagnostics.metrics.digits import format_error
from diagnostics.report import Curve


@dataclass(frozen=True)
class Line:
    name: str
    curve: Curve
    # Half the width of the 95% interval of its dev error.
    margin: float

    def at(self, sizes: NDArray[np.float64]) -> NDArray[np.float64]:
        """Dev error: measured, then forecast, and straight between on a logarithmic axis."""
        known = {it.size: it.dev for it in self.curve.points}
        known |= {it.size: it.dev for it in self.curve.forecast}
        return np.asarray(np.interp(np.log(sizes), np.log(list(known)), list(known.values())))


@dataclass(frozen=True)
class Crossing:
    """`ahead` is the one with less dev error at the largest size that both were trained on."""

    ahead: str
    behind: str
    # Where they last crossed or, if `forecast`, where they may.
    size: int | None
    forecast: bool
    sentence: str


def crossings(metric: str, lines: Sequence[Line]) -> list[Crossing]:
    """The line that ends lowest, against each of the others."""
    best = min(lines, key=lambda it: it.curve.points[-1].dev)
    return [crossing(metric, best, other) for other in lines if other is not best]


def crossing(metric: str, first: Line, second: Line) -> Crossing:
    start = max(it.curve.points[0].size for it in (first, second))
    end = min(it.curve.points[-1].size for it in (first, second))
    if start > end:
        sentence = f"{first.name} and {second.name} share no training sizes to compare at."
        return Crossing(first.name, second.name, None, False, sentence)
    sizes = _sizes(first, second, start, end)
    ahead, behind = sorted((first, second), key=lambda it: it.at(sizes)[-1])
    lead = behind.at(sizes) - ahead.at(sizes)
    # As if the two erred on unrelated rows, which asks for more than a paired test would.
    luck = float(np.hypot(first.margin, second.margin))
    low, high = (format_error(metric, float(it.at(sizes)[-1])) for it in (ahead, behind))
    now = f"{low} against {high} at {end:,} rows"
    size, forecast = None, False
    if np.abs(lead).max() <= luck:
        sentence = (
            f"{ahead.name} and {behind.name} are too close at every size for this dev set to "
            f"say where they cross: {now}."
        )
    elif (lead < 0).any():
        size = _zero(sizes, lead, int(np.flatnonzero(lead < 0)[-1]))
        sentence = (
            f"The curves cross at about {size:,} training rows. Just below that {behind.name} is "
            f"ahead, and above it {ahead.name}: {now}."
        )
        if min(-lead.min(), lead[sizes >= size].max(initial=0)) <= luck:
            sentence += " On one side the lead is small enough to be luck."
    else:
        sentence = f"{behind.name} is never ahead of {ahead.name}, which has {now}."
        if first.curve.forecast and second.curve.forecast:
            furthest = min(it.curve.forecast[-1].size for it in (first, second))
            further = _sizes(first, second, end, furthest)
            later = behind.at(further) - ahead.at(further)
            if forecast := bool((later < 0).any()):
                size = _zero(further, later, int(np.flatnonzero(later < 0)[0]) - 1)
                sentence += f" The forecasts cross at about {size:,} rows, which is a rough guess."
            else:
                sentence += f" Nor do their forecasts cross by {furthest:,} rows."
    return Crossing(ahead.name, behind.name, size, forecast, sentence)


def _sizes(first: Line, second: Line, start: int, end: int) -> NDArray[np.float64]:
    bends = [it.size for line in (first, second) for it in line.curve.points]
    bends += [it.size for line in (first, second) for it in line.curve.forecast]
    return np.unique(np.clip(bends, start, end)).astype(np.float64)


def _zero(sizes: NDArray[np.float64], lead: NDArray[np.float64], at: int) -> int:
    """Where the lead changes sign after place `at`, to two digits."""
    share = lead[at] / (lead[at] - lead[at + 1])
    return round(float(f"{sizes[at] * (sizes[at + 1] / sizes[at]) ** share:.2g}"))
