"""What goes into the reader and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from diagnostics.reading.options import ColumnOptions, ReadOptions

if TYPE_CHECKING:
    from diagnostics.table import Table

Format = Literal["text", "workbook", "parquet", "json", "images", "frame"]


@dataclass(frozen=True)
class Upload:
    path: Path
    # The file's own name, when it is stored under another.
    name: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    source: str | None = None
    part: str | None = None


@dataclass(frozen=True)
class Answer:
    """To accept it, read again with `options.updated(answer.change)`."""

    text: str
    change: ReadOptions

    @classmethod
    def setting(cls, text: str, column: ColumnOptions) -> "Answer":
        return cls(text, ReadOptions(columns=(column,)))


@dataclass(frozen=True)
class Question:
    code: Literal["date-order", "decimal-mark", "merge-labels"]
    column: str
    text: str
    answers: tuple[Answer, ...]
    # Places, in the list of uploads, of those whose options an answer changes.
    uploads: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class FileReading:
    name: str
    format: Format
    rows: int
    decided: ReadOptions
    # What `sheet` and `member` could be set to.
    sheets: tuple[str, ...] = ()
    members: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    table: "Table"
    notes: tuple[str, ...]
    questions: tuple[Question, ...]
    files: tuple[FileReading, ...]
    # The columns made from the uploads' tags, or from an archive's train and test folders.
    source_column: str | None = None
    part_column: str | None = None

    @property
    def decided(self) -> ReadOptions:
        """For the first upload. Reading it again with these gives the same table."""
        return self.files[0].decided
