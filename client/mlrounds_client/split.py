"""A split as DataFrames, and the way back for what a model makes of them."""

import io
import json
import math
import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mlrounds_client.connection import Connection, Refused, Unreachable
from mlrounds_client.predicting import Translator
from mlrounds_client.results import Diagnosis, Saved, await_diagnosis, progress_line

FORMAT = 1
PARTS = ("train", "train_dev", "dev", "test")


class Split:
    """`X_train`, `y_train`, `X_dev`, `y_dev` and the like, indexed by row id.

    `parts` has the inputs of each part that the split has. Test has no labels.
    """

    def __init__(self, file: Path | IO[bytes], connection: Connection | None = None) -> None:
        try:
            table = pq.read_table(file)
            about = json.loads((table.schema.metadata or {})[b"mlrounds.split"])
        except (pa.ArrowInvalid, KeyError) as error:
            raise Refused("That is not a split as the site gives it in Parquet.") from error
        if about["format"] != FORMAT:
            raise Refused("This client does not match the site. Install it from the site again.")
        self.id: int = about["split"]
        self.target: str = about["target"]["column"]
        self.classes: list[str] = about["target"]["classes"]
        self._upload_url: str = about["upload_url"]
        self._connection = connection
        frame = table.to_pandas().set_index(table.column_names[0])
        marks = frame.pop(table.column_names[1])
        rows = {part: frame[marks == part] for part in PARTS}
        inputs = {part: rows[part][about["inputs"]] for part in PARTS}
        self.parts: dict[str, pd.DataFrame] = {it: X for it, X in inputs.items() if len(X)}
        self.X_train, self.X_train_dev, self.X_dev, self.X_test = inputs.values()
        self.y_train, self.y_train_dev, self.y_dev = (rows[it][self.target] for it in PARTS[:3])

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(rows):,} {part}" for part, rows in self.parts.items())
        return f"<Split to predict {self.target!r}: {sizes}>"

    def sample(self, rows: int) -> "tuple[pd.DataFrame, pd.Series[Any]]":
        """Training rows for a learning curve. A larger sample holds every smaller one."""
        if not 0 < rows < len(self.X_train):
            raise Refused(f"A sample has from 1 to {len(self.X_train) - 1:,} rows, not {rows}.")
        # The legacy generator, whose numbers NumPy never changes.
        chosen = np.random.RandomState(0).permutation(len(self.X_train))[:rows]
        return self.X_train.iloc[chosen], self.y_train.iloc[chosen]

    def log(
        self,
        model: object,
        name: str = "",
        *,
        classes: Sequence[object] | None = None,
        curve: Mapping[int, object] | None = None,
        params: Mapping[str, object] | None = None,
        losses: Iterable[float] = (),
        commit: str = "",
        latency_ms: float | None = None,
        size_mb: float | None = None,
        drop: Sequence[str] | None = None,
        hypothesis: str = "",
        parent: Diagnosis | int | None = None,
    ) -> Diagnosis | Saved:
        """Makes a run of a model, a function of a DataFrame, or a dict of results by part.

        `classes` says what a model's numbers 0, 1, 2 stand for. `curve` has models that were
        trained on `sample(rows)`, by rows. With no site at hand, it writes a file to upload.
        """
        key = uuid.uuid4().hex
        details = {
            "format": FORMAT,
            "split": self.id,
            "key": key,
            "name": name,
            "params": {str(knob): _plain(value) for knob, value in (params or {}).items()},
            "losses": [it if math.isfinite(it) else None for it in map(float, losses)],
            "commit": commit,
            "latency_ms": _plain(latency_ms),
            "size_mb": _plain(size_mb),
            "drop": drop if drop is None else list(drop),
            "hypothesis": hypothesis,
            "parent_run": parent.id if isinstance(parent, Diagnosis) else parent,
        }
        with progress_line() as show:
            show("Predicting")
            frame = self._predictions(Translator(self.classes, classes), model, curve or {})
            table, file = pa.Table.from_pandas(frame, preserve_index=False), io.BytesIO()
            metadata = {"mlrounds.details": json.dumps(details)}
            pq.write_table(table.replace_schema_metadata(metadata), file)
            if self._connection is None:
                return self._save(file, key, "The predictions are ready.")
            show(f"Sending {len(frame):,} predictions")
            sent = {"file": ("predictions.parquet", file.getvalue())}
            try:
                path = f"/api/v1/splits/{self.id}/predictions/"
                made = self._connection.ask("POST", path, files=sent).json()
            except Unreachable as error:
                return self._save(file, key, str(error))
            return await_diagnosis(self._connection, made["id"], made["job"], show)

    def _predictions(
        self, translator: Translator, model: object, curve: Mapping[int, object]
    ) -> pd.DataFrame:
        tables = [translator.predict(model, self.parts)]
        for rows, smaller in curve.items():
            parts = {**self.parts, "train": self.sample(rows)[0]}
            parts.pop("test", None)
            tables.append(translator.predict(smaller, parts).assign(training_rows=rows))
        return pd.concat(tables).reset_index()

    def _save(self, file: io.BytesIO, key: str, why: str) -> Saved:
        path = Path(f"predictions-{key[:6]}.parquet").resolve()
        path.write_bytes(file.getvalue())
        return Saved(path, self._upload_url, why)


def open_split(path: str | os.PathLike[str]) -> Split:
    """A split that was downloaded as Parquet, for a notebook that cannot reach the site."""
    return Split(Path(path).expanduser())


def _plain(value: object) -> str | int | float | None:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    return str(value)[:200]
