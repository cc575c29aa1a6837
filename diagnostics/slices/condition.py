"""What a slice or a filter asks of one column. Free of pandas, because reports hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Test = Literal[
    "is", "is at most", "is above", "is missing", "contains", "has at most", "has more than"
]
OF_LENGTH: tuple[Test, ...] = ("has at most", "has more than")


@dataclass(frozen=True)
class Condition:
    column: str
    test: Test
    # As a person would type it: a category, a number, a date in ISO 8601 or a piece of text.
    value: str = ""

    def __str__(self) -> str:
        unit = " characters" if self.test in OF_LENGTH else ""
        return f"{self.column} {self.test} {self.value}{unit}".strip()


def rule_of(conditions: Sequence[Condition]) -> str:
    return " and ".join(map(str, conditions))
