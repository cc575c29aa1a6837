"""Which part each row belongs to. `diagnostics.splitting` decides it."""

from dataclasses import dataclass
from typing import IO, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from diagnostics import arrays

Part = Literal["train", "train_dev", "dev", "test", "unlabelled"]
# Stored splits hold positions in this tuple, so it only ever grows at the end.
PARTS: tuple[Part, ...] = get_args(Part)
FORMAT = 1


@dataclass(frozen=True)
class SplitPlan:
    """What the team asked for. A size is a share of the rows; None takes the proposed one."""

    split_column: str | None = None
    group: str | None = None
    time: str | None = None
    # A column, and its value that marks the target distribution.
    source: tuple[str, str] | None = None
    dev: float | None = None
    test: float | None = None
    train_dev: float | None = None
    seed: int = 0
    # In a split by source, sealed rows of other sources are set aside instead of staying in test.
    source_only: bool = False

    @property
    def not_inputs(self) -> tuple[str, ...]:
        """Columns that say where a row belongs, which a model must not learn from."""
        names = (self.split_column, self.group, self.source[0] if self.source else None)
        return tuple(name for name in names if name is not None)


@dataclass(frozen=True)
class Split:
    """Its arrays follow the rows of the table that was split."""

    plan: SplitPlan
    ids: NDArray[np.int64]
    parts: NDArray[np.int8]
    # Rows that share a number stay together, in parts and in folds: one group, or copies.
    units: NDArray[np.int64]
    notes: tuple[str, ...] = ()

    def positions(self, *parts: Part) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.parts, [PARTS.index(part) for part in parts]))

    def ids_in(self, *parts: Part) -> NDArray[np.int64]:
        return self.ids[self.positions(*parts)]

    @property
    def sizes(self) -> dict[Part, int]:
        """Rows by part, for the parts that have any."""
        counts = np.bincount(self.parts, minlength=len(PARTS))
        return {part: int(count) for part, count in zip(PARTS, counts, strict=True) if count}

    def save(self, file: IO[bytes]) -> None:
        held: arrays.Arrays = {"ids": self.ids, "parts": self.parts, "units": self.units}
        arrays.save(file, "split", FORMAT, (self.plan, self.notes), held)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Split":
        (plan, notes), held = arrays.load(file, "split", FORMAT, tuple[SplitPlan, tuple[str, ...]])
        return cls(plan, held["ids"], held["parts"], held["units"], notes)
