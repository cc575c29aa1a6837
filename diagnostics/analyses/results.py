"""What the analyses find. Errors are on dev, in the metric's error form."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from diagnostics.estimate import Estimate, PartError
from diagnostics.metrics.digits import format_gap
from diagnostics.metrics.measuring import Measured
from diagnostics.recipe import Param


@dataclass(frozen=True)
class SweepPoint:
    value: Param
    train: PartError | None
    dev: PartError | None


@dataclass(frozen=True)
class Effect:
    """The error without something, and how much higher that is than with it, on the same rows."""

    name: str
    error: PartError | None
    loss: Estimate | None

    @classmethod
    def of(cls, name: str, before: Measured | None, after: Measured | None) -> "Effect":
        loss = (after.draws - before.draws).estimate() if before and after else None
        return cls(name, after.error if after else None, loss)


class Sweep(msgspec.Struct, frozen=True, tag="sweep", tag_field="kind"):
    sentence: str
    knob: str
    points: tuple[SweepPoint, ...]
    # Positions in `points`: the run's own value, and the one with the lowest dev error.
    own: int
    best: int


class Ablation(msgspec.Struct, frozen=True, tag="ablation", tag_field="kind"):
    sentence: str
    whole: PartError
    # Each removed from the whole model, largest loss first.
    alone: tuple[Effect, ...]
    # Each removed after all those before it.
    cumulative: tuple[Effect, ...]


class Importance(msgspec.Struct, frozen=True, tag="importance", tag_field="kind"):
    sentence: str
    whole: PartError
    # Each shuffled in turn, largest loss first.
    alone: tuple[Effect, ...]


Result = Sweep | Ablation | Importance


def step_by_step(names: Sequence[str], errors: Sequence[Measured | None]) -> tuple[Effect, ...]:
    """`errors` starts with the whole system's, then has one more after each removal."""
    return tuple(map(Effect.of, names, errors, errors[1:]))


def largest_first(effects: Sequence[Effect]) -> tuple[Effect, ...]:
    return tuple(sorted(effects, key=lambda it: -it.loss.value if it.loss else float("inf")))


def tell_largest(metric: str, effects: Sequence[Effect], doing: str) -> str:
    """`doing` fits "... it raises dev error": "removing", "shuffling"."""
    clear = [(it.name, it.loss) for it in largest_first(effects) if it.loss and it.loss.above_zero]
    if not clear:
        return f"No one of these clearly matters: {doing} any of them changes no more than luck."
    name, loss = clear[0]
    size = format_gap(metric, loss, interval=True)
    return f"“{name}” matters most: {doing} it raises dev error by {size}."
