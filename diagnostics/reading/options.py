"""Every decision about a file that its owner can change. None means "decide from the file"."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, TypeVar

from diagnostics.columns import ColumnType

DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class ColumnOptions:
    name: str
    type: ColumnType | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    # Added to the file's marks. In a number column "-200" also matches "-200.0".
    missing: tuple[str, ...] | None = None
    # Usual marks for a gap, such as "?" or "NA", that are real values here.
    not_missing: tuple[str, ...] | None = None
    # Pairs of (as written, as it should read). Empty declines the offer to merge.
    merges: tuple[tuple[str, str], ...] | None = None


@dataclass(frozen=True)
class ReadOptions:
    """Lines count from 1, as a spreadsheet numbers its rows."""

    encoding: str | None = None
    # A space stands for any run of spaces and tabs.
    separator: str | None = None
    # Empty when quotation marks are ordinary text.
    quote: str | None = None
    sheet: str | None = None
    member: str | None = None
    # 0 when the file has no header.
    header_line: int | None = None
    # One for each column, in place of the file's own.
    names: tuple[str, ...] | None = None
    first_row: int | None = None
    last_row: int | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    # Added to the usual marks for a gap, in every column.
    missing: tuple[str, ...] | None = None
    columns: tuple[ColumnOptions, ...] = ()
    # Images that are only to be scored need no folder for each class.
    unlabelled: bool | None = None

    def column(self, name: str) -> ColumnOptions:
        return self._by_name.get(name) or ColumnOptions(name)

    @cached_property
    def _by_name(self) -> dict[str, ColumnOptions]:
        return {each.name: each for each in reversed(self.columns)}

    def updated(self, change: "ReadOptions") -> "ReadOptions":
        """These options with everything that `change` sets laid over them."""
        columns = {each.name: each for each in self.columns}
        for each in change.columns:
            columns[each.name] = overlay(columns.get(each.name, each), each)
        return replace(overlay(self, change), columns=tuple(columns.values()))


Options = TypeVar("Options", ReadOptions, ColumnOptions)


def overlay(base: Options, change: Options) -> Options:
    values = {field.name: getattr(change, field.name) for field in fields(change)}
    return replace(base, **{name: value for name, value in values.items() if value is not None})
