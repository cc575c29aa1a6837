"""What is known of a column. Free of pandas, because the prediction server imports it."""

from dataclasses import dataclass, field
from typing import Literal

ColumnType = Literal["number", "category", "boolean", "date", "text", "id", "image"]

Cell = str | float | int | bool | None
"""One value as JSON carries it: dates in ISO 8601, images in base64."""


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    missing: int
    distinct: int
    mean: float | None = None
    # For a boolean, the file's own words for false and for true.
    words: tuple[str, str] | None = None
    # For a date, the file's own spelling as a strptime format.
    date_format: str | None = None
    # For a number that could be a class, the values that the file does not write as
    # `plain_number` would, such as "1.0" or "+1".
    spellings: tuple[tuple[float, str], ...] = field(default=(), repr=False)


def plain_number(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")
