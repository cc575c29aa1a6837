"""What a team chooses when it trains a model."""

from dataclasses import dataclass, field

from diagnostics.synthesis.plan import Synthesis

Param = str | bool | int | float | tuple[int, ...] | None
# In the place of a family's name, for a model that was trained elsewhere.
OUTSIDE = "outside"


@dataclass(frozen=True)
class Claims:
    """What a team says of a model that it trained elsewhere."""

    name: str = ""
    commit: str = ""
    latency_ms: float | None = None
    size_mb: float | None = None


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
    # Only for a model trained elsewhere, whose `params` are then the team's own words.
    claims: Claims | None = None
    # "pretrained", or None for an image's pixels and a text's terms.
    features: str | None = None
    synthesis: Synthesis | None = None
    # The images of its pool. They are filled in only to train, and never stored with the recipe.
    backgrounds: tuple[bytes, ...] = field(default=(), repr=False)
