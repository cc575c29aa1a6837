"""What is shown of one row. It is stored, so that showing it again needs no table."""

from dataclasses import dataclass
from typing import Literal

FORMAT = 1

Lean = Literal["", "label", "prediction"]


@dataclass(frozen=True)
class Value:
    column: str
    text: str
    # Why it stands out among the training rows, if it does.
    unusual: str = ""
    # The same column in each of the neighbours.
    beside: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    column: str
    # The text in pieces, each with what it points to in the training rows.
    pieces: tuple[tuple[str, Lean], ...]

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.pieces)


@dataclass(frozen=True)
class Neighbour:
    row: int
    label: str
    text: str = ""
    # A JPEG in base64.
    image: str = ""


@dataclass(frozen=True)
class Example:
    row: int
    # The column that is predicted.
    target: str
    label: str
    predicted: str
    # The probability that the model gave its prediction, and the one it gave the label.
    confidence: float | None = None
    label_confidence: float | None = None
    # For a quantity, such as "12.5 too high".
    miss: str = ""
    # A JPEG in base64.
    image: str = ""
    passages: tuple[Passage, ...] = ()
    values: tuple[Value, ...] = ()
    columns_left_out: int = 0
    neighbours: tuple[Neighbour, ...] = ()
    # Only in a run on private data: its loss, what the model put out, and the address of a sound.
    loss: str = ""
    output: str = ""
    sound: str = ""
    format: int = FORMAT

    @property
    def is_tabular(self) -> bool:
        """An image or a text with a file name or an id beside it is not."""
        return len(self.values) > (1 if self.image or self.sound or self.passages else 0)

    @property
    def has_marked_words(self) -> bool:
        return any(lean for passage in self.passages for _, lean in passage.pieces)
