"""A typed table, and its stored form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.columns import Cell, Column


@dataclass(frozen=True)
class Table:
    """`frame` is indexed by row id, ascending, and a row keeps its id in every later version.

    Numbers are float64; categories and booleans are pandas categories of the file's own words;
    text and ids are strings; dates are naive datetime64[us]; images are normalised bytes.
    """

    frame: pd.DataFrame
    columns: tuple[Column, ...]

    def column(self, name: str, *, field: str | None = None) -> Column:
        """Refuses an unknown name, blaming `field`."""
        raise NotImplementedError

    def labels(self, name: str) -> "pd.Series[str]":
        """Any column as a pandas category of strings, spelt as the team wrote them."""
        raise NotImplementedError

    def rows(self, ids: NDArray[np.int64], names: Sequence[str]) -> list[dict[str, Cell]]:
        """Rows as JSON carries them, each a valid input to a predictor."""
        raise NotImplementedError

    def save(self, file: IO[bytes]) -> None:
        raise NotImplementedError

    @classmethod
    def load(cls, file: IO[bytes], names: Sequence[str] | None = None) -> "Table":
        """Reads only the columns in `names`, when given."""
        raise NotImplementedError
