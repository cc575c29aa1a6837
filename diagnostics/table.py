"""A typed table, and its stored form."""

import base64
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from diagnostics.columns import Cell, Column, plain_number
from diagnostics.errors import Refused

VERSION = 1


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
        if name not in self._by_name:
            raise Refused(no_such_column(name, list(self._by_name)), field=field)
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def labels(self, name: str) -> "pd.Series[str]":
        """Any column as a pandas category of strings, spelt as the team wrote them."""
        column, values = self.column(name), self.frame[name]
        if column.type in ("category", "boolean"):
            return values
        codes, distinct = pd.factorize(values, sort=True)
        if column.type == "number":
            spellings = dict(column.spellings)
            words = [spellings.get(value) or plain_number(value) for value in distinct.tolist()]
        else:
            words = _as_json(column, pd.Series(distinct))
        labels = pd.Categorical.from_codes(codes, pd.Index(words, dtype="str"))
        return pd.Series(labels, index=values.index, name=name)

    def rows(self, ids: NDArray[np.int64], names: Sequence[str]) -> list[dict[str, Cell]]:
        """Rows as JSON carries them, each a valid input to a predictor."""
        if not names:
            return [{} for _ in ids]
        chosen = self.frame.loc[ids, list(names)]
        cells = [_as_json(self.column(name), chosen[name]) for name in names]
        return [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]

    def save(self, file: IO[bytes]) -> None:
        # Stored by position, so that no name a team chooses can collide with that of the ids.
        arrays = {"id": pa.array(self.frame.index.to_numpy(np.int64))}
        for place, column in enumerate(self.columns):
            kind = pa.large_binary() if column.type == "image" else None
            cells = self.frame[column.name]
            # Arrow takes ten times as long to look over a Series, which adds up in a wide table.
            plain = cells.to_numpy() if cells.dtype == np.float64 else cells
            arrays[str(place)] = pa.array(plain, kind, from_pandas=True)
        header = {"version": str(VERSION), "columns": msgspec.json.encode(self.columns)}
        images = any(column.type == "image" for column in self.columns)
        pq.write_table(
            pa.table(arrays, metadata=header),
            file,
            write_statistics=False,
            row_group_size=500 if images else 250_000,
        )

    @classmethod
    def load(
        cls,
        file: IO[bytes],
        names: Sequence[str] | None = None,
        ids: NDArray[np.int64] | None = None,
    ) -> "Table":
        """Reads only the columns in `names` and the rows in `ids`, when given."""
        try:
            stored = pq.ParquetFile(file)
            header = stored.schema_arrow.metadata or {}
            if (version := int(header[b"version"])) != VERSION:
                raise Refused(
                    f"This table is stored in format {version}; this release reads {VERSION}."
                )
            columns = msgspec.json.decode(header[b"columns"], type=tuple[Column, ...])
            asked = {column.name for column in columns} if names is None else set(names)
            kept = {str(at): column for at, column in enumerate(columns) if column.name in asked}
            wanted = ["id", *kept]
            arrays = stored.read(wanted) if ids is None else _read_rows(stored, wanted, ids)
        except (pa.ArrowException, KeyError, ValueError, OSError) as error:
            raise Refused(f"The stored table is damaged: {error}") from error
        frame = arrays.select(list(kept)).to_pandas() if kept else pd.DataFrame()
        frame = frame.set_axis([column.name for column in kept.values()], axis="columns")
        for name in frame.select_dtypes("category"):
            # Parquet forgets that an empty column's categories are strings.
            frame[name] = frame[name].cat.set_categories(frame[name].cat.categories.astype("str"))
        index = pd.Index(arrays["id"].to_numpy())
        return cls(frame.set_axis(index) if kept else frame.reindex(index), tuple(kept.values()))


def _read_rows(stored: pq.ParquetFile, wanted: list[str], ids: NDArray[np.int64]) -> pa.Table:
    """A group of rows at a time, so that a page of images does not load them all."""
    found = []
    for group in range(stored.num_row_groups):
        chosen = np.isin(stored.read_row_group(group, ["id"])["id"].to_numpy(), ids)
        if chosen.any():
            found.append(stored.read_row_group(group, wanted).filter(chosen))
    return pa.concat_tables(found) if found else stored.schema_arrow.empty_table().select(wanted)


def no_such_column(name: str, known: Sequence[str]) -> str:
    if close := difflib.get_close_matches(name, known, n=1):
        return f"There is no column “{name}”. Did you mean “{close[0]}”?"
    more = ", …" if len(known) > 20 else "."
    return f"There is no column “{name}”. The columns are {', '.join(known[:20])}{more}"


def _as_json(column: Column, values: "pd.Series[Any]") -> list[Any]:
    if column.type == "number":
        numbers = values.to_numpy(np.float64)
        cells = numbers.astype(object)
        whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)
        cells[whole] = numbers[whole].astype(np.int64).astype(object)
    elif column.type == "date":
        moments = values.to_numpy("datetime64[us]")
        cells = np.datetime_as_string(moments).astype(object)
        for unit in ("s", "D"):
            exact = moments == moments.astype(f"datetime64[{unit}]")
            cells[exact] = np.datetime_as_string(moments[exact].astype(f"datetime64[{unit}]"))
    elif column.type == "image":
        return [base64.b64encode(v).decode() if isinstance(v, bytes) else None for v in values]
    else:
        cells = values.to_numpy(object, copy=True)
    cells[values.isna().to_numpy()] = None
    return list(cells.tolist())
