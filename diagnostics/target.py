"""What is predicted. Free of pandas, because the prediction server imports it."""

from dataclasses import dataclass
from typing import Literal

Task = Literal["binary", "multiclass", "regression"]


@dataclass(frozen=True)
class Target:
    column: str
    task: Task
    # The one order that metrics, charts and probability columns share. Empty for a quantity.
    classes: tuple[str, ...] = ()
