from dataclasses import dataclass
from typing import Literal

from diagnostics.recipe import Param
from diagnostics.target import Task

CLASSES: tuple[Task, ...] = ("binary", "multiclass", "multilabel")
QUANTITY: tuple[Task, ...] = ("regression",)
MAX_LAYERS = 8


@dataclass(frozen=True)
class Knob:
    """One parameter, under scikit-learn's name and with its default.

    A "share" is a fraction of the features, or a whole number of them. "layers" is a width for
    each layer. `choices` are all the values of a "choice", and further values of any other kind.
    """

    name: str
    label: str
    help: str
    kind: Literal["int", "float", "share", "layers", "choice"]
    default: Param
    low: float = 0
    high: float = 0
    choices: tuple[Param, ...] = ()
    tasks: tuple[Task, ...] = CLASSES + QUANTITY
    # A form shows the main knobs and folds the others away.
    main: bool = True

    @property
    def allowed(self) -> str:
        """What it accepts, in words."""
        span = f"from {_plain(self.low)} to {_plain(self.high)}"
        numbers = {
            "int": [f"a whole number {span}"],
            "float": [f"a number {span}"],
            "share": ["a fraction up to 1.0", "a whole number of features"],
            "layers": [f"up to {MAX_LAYERS} layer widths {span}, such as 64, 32"],
            "choice": [],
        }
        *others, last = numbers[self.kind] + [spell(choice) for choice in self.choices]
        return f"{', '.join(others)} or {last}" if others else last


@dataclass(frozen=True)
class Family:
    name: str
    title: str
    about: str
    knobs: tuple[Knob, ...]
    tasks: tuple[Task, ...] = CLASSES + QUANTITY


def spell(value: Param) -> str:
    """A value as it is typed into a form. `parse_knob` reads it back."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return str(value).lower()


def _plain(number: float) -> str:
    return f"{int(number):,}" if number >= 1 else f"{number:g}"
