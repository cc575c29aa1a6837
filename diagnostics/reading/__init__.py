"""The one reader of tables."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from diagnostics.columns import Column, plain_number
from diagnostics.progress import Progress, silent
from diagnostics.table import Table


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None


@dataclass(frozen=True)
class Reading:
    table: Table
    notes: tuple[str, ...] = ()
    decided: ReadOptions = ReadOptions()
    questions: tuple[str, ...] = ()


def read_file(
    path: Path,
    options: ReadOptions = ReadOptions(),
    *,
    name: str | None = None,
    progress: Progress = silent,
) -> Reading:
    cells = pd.read_csv(path, dtype=str, header=None, skipinitialspace=True, na_values=["?"])
    if pd.to_numeric(cells.iloc[0], errors="coerce").notna().any():
        return read_frame(cells.set_axis([f"column_{i + 1}" for i in cells], axis=1))
    return read_frame(cells.iloc[1:].set_axis(list(cells.iloc[0]), axis=1))


def read_frame(frame: pd.DataFrame) -> Reading:
    data, columns = {}, []
    for key, raw in frame.reset_index(drop=True).items():
        text, name = raw.astype("str"), str(key)
        values, extra = pd.to_numeric(text, errors="coerce").astype(float), {}
        words = sorted(text.dropna().unique())
        if values.count() == text.count():
            kind, extra = "number", {"mean": float(values.mean())}
            if len(words) <= 50:
                odd = [(float(w), w) for w in words if plain_number(float(w)) != w]
                extra["spellings"] = tuple(odd)
        elif [w.lower() for w in words] in (["no", "yes"], ["false", "true"]):
            kind, values, extra = "boolean", text.astype("category"), {"words": tuple(words)}
        elif words[0][:4].isdigit() and words[0][4:5] == "-":
            kind, values = "date", pd.to_datetime(text).dt.as_unit("us")
        elif text.str.count(" ").mean() >= 3:
            kind, values = "text", text
        elif len(words) == len(text) >= 20:
            kind, values = "id", text
        else:
            kind, values = "category", text.astype("category")
        data[name] = values
        columns.append(Column(name, kind, int(values.isna().sum()), values.nunique(), **extra))
    return Reading(Table(pd.DataFrame(data), tuple(columns)))
