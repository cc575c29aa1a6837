from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def above_zero(self) -> bool:
        return self.low > 0

    @property
    def below_zero(self) -> bool:
        return self.high < 0


@dataclass(frozen=True)
class PartError(Estimate):
    """An error, and the rows it was measured on. A figure that was typed in has no `n`."""

    n: int | None = None
