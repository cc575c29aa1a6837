"""What is known of a column. Free of pandas, because the prediction server imports it."""

from dataclasses import dataclass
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
