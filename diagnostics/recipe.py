"""What a team chooses when it trains a model."""

from dataclasses import dataclass, field

Param = str | bool | int | float | tuple[int, ...] | None


@dataclass(frozen=True)
class Recipe:
    model: str = "boosting"
    # Only what differs from scikit-learn's defaults needs to be here.
    params: dict[str, Param] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    curve: bool = False
    seed: int = 0
    # For two classes: choose the decision threshold that suits the goal's metric.
    tune_threshold: bool = False
