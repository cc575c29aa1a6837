"""Which rows meet a condition, and which conditions are worth trying on a column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.columns import Column, ColumnType, plain_number
from diagnostics.errors import Refused
from diagnostics.slices.condition import OF_LENGTH, Condition, Test
from diagnostics.table import Table

Mask = NDArray[np.bool_]

TESTS: dict[ColumnType, tuple[Test, ...]] = {
    "number": ("is", "is at most", "is above", "is missing"),
    "date": ("is", "is at most", "is above", "is missing"),
    "category": ("is", "contains", "is missing"),
    "boolean": ("is", "contains", "is missing"),
    "text": ("is", "contains", *OF_LENGTH, "is missing"),
    "id": ("is", "contains", "is missing"),
    "image": (),
}
MOST_LEVELS = 24
# A number with no more values than this is tried one value at a time.
FEW_VALUES = 6
LOW_CUTS = (0.05, 0.1, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Cells:
    """Some rows of one column. `numbers` are values, category codes or lengths; NaN is missing."""

    column: Column
    series: "pd.Series[str]"
    numbers: NDArray[np.float64]

    @classmethod
    def of(cls, table: Table, name: str, at: NDArray[np.intp]) -> "Cells":
        """`at` are positions in the table."""
        column, series = table.column(name, field="column"), table.frame[name].take(at)
        if column.type in ("category", "boolean"):
            numbers = series.cat.codes.to_numpy(np.float64)
        elif column.type == "date":
            numbers = series.to_numpy("datetime64[us]").astype(np.float64)
        elif column.type == "number":
            numbers = series.to_numpy(np.float64)
        else:
            numbers = series.str.len().to_numpy(np.float64, na_value=np.nan)
        return cls(column, series, np.where(series.isna().to_numpy(), np.nan, numbers))

    def meet(self, condition: Condition) -> Mask:
        test, value, kind = condition.test, condition.value, self.column.type
        if test not in TESTS[kind]:
            raise Refused(
                f"“{test}” does not apply to “{self.column.name}”, a column of type {kind}.",
                field="test",
            )
        if test == "is missing":
            return np.isnan(self.numbers)
        if test == "contains":
            found = self.series.str.contains(value, case=False, regex=False, na=False)
            return found.to_numpy(bool)
        if test == "is" and kind in ("text", "id"):
            return (self.series == value).to_numpy(bool)
        number = self._number(value)
        if test == "is":
            return np.asarray(self.numbers == number)
        return self.numbers <= number if test.endswith("at most") else self.numbers > number

    def conditions(self) -> list[Condition]:
        """Chosen from the column alone, without a look at the errors."""
        name, known = self.column.name, self.numbers[~np.isnan(self.numbers)]
        values, counts = np.unique(known, return_counts=True)
        found = [Condition(name, "is missing")] if len(known) < len(self.numbers) else []
        if self.column.type in ("category", "boolean"):
            levels = self.series.cat.categories[values.astype(np.intp)]
            commonest = sorted(zip(-counts, levels, strict=True))[:MOST_LEVELS]
            return found + [Condition(name, "is", level) for _, level in commonest]
        is_text = self.column.type == "text"
        if len(values) <= FEW_VALUES and not is_text:
            return found + [Condition(name, "is", self._spell(value, value)) for value in values]
        if len(values) < 2:
            return found
        below = np.cumsum(counts) / len(known)
        tests: tuple[Test, ...] = OF_LENGTH if is_text else ("is at most", "is above")
        for test, shares in zip(tests, (np.array(LOW_CUTS), 1 - np.array(LOW_CUTS)), strict=True):
            cuts = np.unique(np.minimum(np.searchsorted(below, shares), len(values) - 2))
            found += [
                Condition(name, test, self._spell(*values[at : at + 2].tolist())) for at in cuts
            ]
        return found

    def _spell(self, low: float, high: float) -> str:
        """A cut between two neighbouring values, in as few digits as keep them apart."""
        if self.column.type == "date":
            return str(np.datetime_as_string(np.datetime64(int(low), "us"), unit="auto"))
        rounded = (
            float(f"{near:.{digits}g}")
            for digits in range(1, 17)
            for near in (low, (low + high) / 2)
        )
        return plain_number(next((cut for cut in rounded if low <= cut < high), low))

    def _number(self, value: str) -> float:
        if self.column.type in ("category", "boolean"):
            levels = self.series.cat.categories
            return float(levels.get_loc(value)) if value in levels else np.nan  # type: ignore[arg-type]
        is_date = self.column.type == "date"
        try:
            return float(np.datetime64(value or "?", "us").astype(np.int64) if is_date else value)
        except ValueError:
            wanted = "a date such as 2024-03-31" if is_date else "a number"
            raise Refused(f"“{value}” is not {wanted}.", field="value") from None


def rows_meeting(table: Table, ids: NDArray[np.int64], conditions: tuple[Condition, ...]) -> Mask:
    at, meets = np.searchsorted(table.frame.index.to_numpy(), ids), np.ones(len(ids), bool)
    for condition in conditions:
        meets &= Cells.of(table, condition.column, at).meet(condition)
    return meets
