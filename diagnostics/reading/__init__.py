"""The one reader of tables: files and frames in, a typed table and an account of it out.

Every cell is first read as text, and each column is then typed from all its rows.
"""

from typing import TYPE_CHECKING

from diagnostics.reading.options import ColumnOptions, ReadOptions
from diagnostics.reading.result import Answer, FileReading, Question, Reading, Upload

if TYPE_CHECKING:
    from diagnostics.reading.reader import read_file, read_files, read_frame

__all__ = [
    "Answer",
    "ColumnOptions",
    "FileReading",
    "Question",
    "ReadOptions",
    "Reading",
    "Upload",
    "read_file",
    "read_files",
    "read_frame",
]


def __getattr__(name: str) -> object:
    # Django's models import the options, and the worker that holds them has no use for pandas.
    if name in __all__:
        from diagnostics.reading import reader

        return getattr(reader, name)
    raise AttributeError(name)
