"""What typing one column takes and gives."""

from dataclasses import dataclass, field
from typing import Any

from diagnostics.columns import Column
from diagnostics.reading.marks import GAPS, GAPS_AMONG_VALUES
from diagnostics.reading.options import ColumnOptions, DateOrder, DecimalMark
from diagnostics.reading.result import Question
from diagnostics.reading.words import Words


@dataclass(frozen=True)
class Piece:
    """One upload's share of a column. Uploads may spell numbers, dates and gaps differently."""

    words: Words
    options: ColumnOptions
    holds_row_labels: bool = False
    # What the other columns show, for values that could be read either way.
    decimal_hint: DecimalMark | None = None
    order_hint: DateOrder | None = None

    def gaps(self, *, among_values: bool) -> frozenset[str]:
        usual = GAPS_AMONG_VALUES if among_values else GAPS
        return usual.difference(self.options.not_missing or ()).union(
            self.options.missing or (), [""]
        )


@dataclass(frozen=True)
class Doubt:
    """Some pieces could be read in two ways. The others may have shown which."""

    question: Question
    decided: list[ColumnOptions]


@dataclass
class Typed:
    column: Column
    # A NumPy or pandas array, in the form that `Table` promises for the column's type.
    values: Any
    # What was found in each piece.
    decided: list[ColumnOptions]
    notes: list[str] = field(default_factory=list)
    question: Question | None = None

    @property
    def waits(self) -> bool:
        """Whether it is text only until its question is answered."""
        return self.question is not None and self.column.type == "text"
