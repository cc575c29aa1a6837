"""Copies of a table's rows. A copy depends on the seed, its row's id and its own number alone,
so a preview of a few rows shows the very copies that training will use."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.synthesis.altering import alter_image, alter_text
from diagnostics.synthesis.plan import Synthesis
from diagnostics.synthesis.pool import Backgrounds, divide
from diagnostics.table import Table


@dataclass(frozen=True)
class Copier:
    plan: Synthesis
    seed: int
    columns: tuple[Column, ...]
    # For each number column, its standard deviation over the training rows.
    spreads: Mapping[str, float]
    backgrounds: Backgrounds
    kept_out: Backgrounds

    @classmethod
    def of(
        cls,
        plan: Synthesis,
        seed: int,
        pool: Backgrounds,
        inputs: Sequence[Column],
        training: pd.DataFrame,
    ) -> "Copier":
        """Of `training`, the training rows, only the number columns are read."""
        columns = tuple(filter(plan.alters, inputs))
        spreads = {it.name: _spread(training[it.name]) for it in columns if it.type == "number"}
        return cls(plan, seed, columns, spreads, *divide(pool, seed))

    def copy(self, table: Table, number: int) -> Table:
        """Each row altered, under its own id. A gap stays a gap."""
        frame = table.frame.copy(deep=False)
        for column in self.columns:
            cells, key = frame[column.name], zlib.crc32(column.name.encode())
            if column.type == "number":
                ids = frame.index.to_numpy(np.int64)
                draws = np.random.default_rng((self.seed, number, key))
                noise = draws.standard_normal(ids.max() + 1)[ids] * self.plan.noise
                frame[column.name] = cells + noise * self.spreads[column.name]
            else:
                altered = [
                    self._alter(cell, f"{self.seed} {number} {key} {row}")
                    for row, cell in cells.items()
                ]
                frame[column.name] = pd.Series(altered, frame.index, cells.dtype)
        return replace(table, frame=frame)

    def _alter(self, cell: object, seed: str) -> object:
        if isinstance(cell, str):
            return alter_text(cell, self.plan, Random(seed))
        if isinstance(cell, bytes):
            # Drawn apart, so that another pool changes the background and nothing else.
            behind = Random(f"{seed} pool").choice(self.backgrounds) if self.backgrounds else None
            return alter_image(cell, self.plan, behind, Random(seed))
        return cell


def _spread(values: "pd.Series[float]") -> float:
    """Worked out so that no square can overflow."""
    known = values.dropna().to_numpy()
    largest = float(np.abs(known).max(initial=0))
    return float((known / largest).std()) * largest if largest else 0.0
