"""Ceiling analysis: what the whole system gains as each stage in turn is given its true output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from diagnostics.errors import Refused


@dataclass(frozen=True)
class StageGain:
    name: str
    # The whole system's score with this stage, and all before it, made perfect.
    score: float
    gain: float


@dataclass(frozen=True)
class Ceilings:
    start: float
    stages: tuple[StageGain, ...]
    # None when no stage gains anything.
    best: StageGain | None
    sentence: str


def ceiling_analysis(
    start: float, stages: Sequence[tuple[str, float]], *, higher_is_better: bool = True
) -> Ceilings:
    """`start` is the system's score as it is. Any unit will do, as long as it is one unit."""
    scores = [start, *(score for _, score in stages)]
    if not stages:
        raise Refused("Give the score for at least one stage.", field="stages")
    if not all(math.isfinite(score) for score in scores):
        raise Refused("Every score must be a number.", field="stages")
    if not math.isfinite(2 * (max(scores) - min(scores))):
        raise Refused("These scores are too far apart to subtract.", field="stages")
    sign = 1 if higher_is_better else -1
    gains = tuple(
        # Rounded, so that 85.1 - 85 reads 0.1 and equal gains tie.
        StageGain(name, score, float(f"{sign * (score - before):.10g}") + 0.0)
        for (name, score), before in zip(stages, scores, strict=False)
    )
    best = max(gains, key=lambda stage: stage.gain)
    if best.gain <= 0:
        return Ceilings(start, gains, None, "No stage would gain anything by being made perfect.")
    leaders = " or ".join(f"“{stage.name}”" for stage in gains if stage.gain == best.gain)
    sentence = f"Work on {leaders}: making it perfect gains {best.gain:g}, the most of any stage."
    if worse := next((stage for stage in gains if stage.gain < 0), None):
        sentence += (
            f" The score got worse at “{worse.name}”: check that the earlier stages were kept "
            "perfect, and that later ones can take its true output."
        )
    return Ceilings(start, gains, best, sentence)
