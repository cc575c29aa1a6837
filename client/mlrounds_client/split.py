"""A split as DataFrames, and the way back for what a model makes of them."""

import io
import json
import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mlrounds_client.connection import Connection, Refused, Unreachable
from mlrounds_client.details import FORMAT, account, plain
from mlrounds_client.images import write_folders
from mlrounds_client.predicting import Translator
from mlrounds_client.results import Diagnosis, Saved, await_diagnosis, progress_line
from mlrounds_client.several_labels import LabelTranslator
from mlrounds_client.uploading import declaration_of, log_onnx, onnx_file

CHECKED_ROWS = 100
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
        self._has_several_labels = about["target"]["task"] == "multilabel"
        # For several labels it lists their columns, and each `y` is a DataFrame.
        self.target: Any = about["target"]["classes" if self._has_several_labels else "column"]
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
            **account(params, losses, commit, hypothesis, parent),
            "latency_ms": plain(latency_ms),
            "size_mb": plain(size_mb),
            "drop": drop if drop is None else list(drop),
        }
        with progress_line() as show:
            show("Predicting")
            kind = LabelTranslator if self._has_several_labels else Translator
            frame = self._predictions(kind(self.classes, classes), model, curve or {})
            table, file = pa.Table.from_pandas(frame, preserve_index=False), io.BytesIO()
            metadata = {"mlrounds.details": json.dumps(details)}
            pq.write_table(table.replace_schema_metadata(metadata), file)
            if self._connection is None:
                return self._save(file, key, "The predictions are ready.")
            sent = {"file": ("predictions.parquet", file.getvalue())}
            try:
                path = f"/api/v1/splits/{self.id}/predictions/"
                made = self._connection.upload(path, sent, show)
            except Unreachable as error:
                return self._save(file, key, str(error))
            return await_diagnosis(self._connection, made["id"], made["job"], show)

    def log_onnx(
        self,
        model: object,
        name: str = "",
        *,
        check: object = None,
        params: Mapping[str, object] | None = None,
        losses: Iterable[float] = (),
        commit: str = "",
        hypothesis: str = "",
        parent: Diagnosis | int | None = None,
        **declared: Any,
    ) -> Diagnosis:
        """Makes a run that can be deployed of an ONNX model, which the site runs itself.

        `check` is the model before its export, in any form that `log` takes. If the site's
        predictions differ from its own, the likely cause is raised. `declared` says what the
        model takes and gives: `classes`, `size`, `mean`, `std` and so on, as in the manual.
        """
        if self._connection is None:
            raise Refused("With no site at hand, upload the file under “Bring your own model”.")
        fields = {"file": onnx_file(model), "name": name, "declaration": declaration_of(declared)}
        with progress_line() as show:
            if check is not None:
                show("Predicting")
                few = {"dev": self.X_dev.head(CHECKED_ROWS)}
                translator = Translator(self.classes, declared.get("classes"))
                own = translator.predict(check, self.parts if isinstance(check, Mapping) else few)
                fields["own"] = ("own.parquet", own.reset_index().to_parquet(index=False))
            details = account(params, losses, commit, hypothesis, parent)
            return log_onnx(self._connection, self.id, fields, details, show)

    def save_images(self, folder: str | os.PathLike[str]) -> Path:
        """Writes folder/PART/CLASS/ID.jpg, for torchvision's ImageFolder and for Keras."""
        root = Path(folder).expanduser()
        if root.exists() and any(root.iterdir()):
            raise Refused(f"{root} is not empty. Images of another split could end up in train.")
        for part, rows in self.parts.items():
            by_class = self.classes and not self._has_several_labels
            write_folders(rows, getattr(self, f"y_{part}", None) if by_class else None, root / part)
        return root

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
