"""Finding the columns that we ask for by name, however people have typed that name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from diagnostics.reading import ColumnOptions, ReadOptions


def squashed(heading: str) -> str:
    """The same for “row_id”, “Row Id” and “ROW-ID”."""
    return re.sub(r"[\s_.-]", "", heading.casefold())


def find_heading(columns: Iterable[str], *wanted: str) -> str | None:
    """The column for the first of `wanted` that has one. An exact spelling beats any other."""
    names = list(columns)
    spelt = {squashed(it): it for it in reversed(names)}
    found = (it if it in names else spelt.get(squashed(it)) for it in wanted)
    return next(filter(None, found), None)


@dataclass(frozen=True)
class AnySpelling(ReadOptions):
    """Each column's options hold for every spelling of its name."""

    def column(self, name: str) -> ColumnOptions:
        alike = (it for it in self.columns if squashed(it.name) == squashed(name))
        return replace(next(alike, ColumnOptions(name)), name=name)
