"""What a graph shows of itself, what a team declares about it, and how that went on a few rows."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from diagnostics.predictor.feeds import Channels, Resample

LARGEST_SIDE = 1_024
Side = Annotated[int, Meta(ge=1, le=LARGEST_SIDE)]
Number = Annotated[float, Meta(ge=-1e30, le=1e30)]
Pixels = Literal["0..1", "0..255", "-1..1"]


@dataclass(frozen=True)
class Port:
    """An input or an output of a graph. None in `shape` is any length."""

    name: str
    dtype: str
    shape: tuple[int | None, ...]

    def __str__(self) -> str:
        lengths = " × ".join("any" if it is None else str(it) for it in self.shape)
        return f"{'text' if self.dtype == 'object' else self.dtype}, {lengths or 'any shape'}"


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # The classes that a classifier from scikit-learn or the like carries, in its order.
    labels: tuple[str, ...] = ()
    # The output in which such a classifier names the class that it chooses.
    choice: str = ""


@dataclass(frozen=True)
class Declaration:
    """Whatever is empty or None is worked out from the graph and the data."""

    # For each input of the graph, its features in order: a column, or "column=category".
    # The name "" stands for the first input.
    inputs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    output: str = ""
    classes: tuple[str, ...] = ()
    scores: Literal["probabilities", "logits"] | None = None
    # Subtracted and divided by: one number, or one for each channel or feature.
    mean: tuple[Number, ...] = ()
    std: tuple[Number, ...] = ()

    # For each column that is passed as a code, the categories that 0, 1, 2 stand for.
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # What stands for a gap. Here None is NaN.
    missing_number: Number | None = None
    missing_code: Number | None = -1

    # Height and width, for a graph that does not fix them.
    size: tuple[Side, Side] | None = None
    # The shorter side is brought to this, and the centre is cut out. None squeezes in the whole.
    resize: Side | None = None
    resample: Resample = "bilinear"
    channels: Channels | None = None
    pixels: Pixels | None = None


@dataclass(frozen=True)
class TriedRow:
    id: int
    label: str
    predicted: str
    probability: float | None


@dataclass(frozen=True)
class Agreement:
    """Between the team's own predictions and those made here."""

    agrees: bool
    sentence: str
    # A declaration under which they would agree, if one was found.
    remedy: Declaration | None = None


@dataclass(frozen=True)
class Trial:
    # Why the declaration does not work, and the field at fault.
    problem: str = ""
    field: str | None = None
    rows: tuple[TriedRow, ...] = ()
    # The columns that the model reads.
    columns: tuple[str, ...] = ()
    agreement: Agreement | None = None

    @property
    def disagrees(self) -> bool:
        return self.agreement is not None and not self.agreement.agrees
