"""Calling a model that the site serves."""

import base64
import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from mlrounds_client.connection import Connection, Refused, TooLarge
from mlrounds_client.images import shrink
from mlrounds_client.results import progress_line

# Well inside the server's limits on a request's rows, bytes and time.
BATCH_ROWS = 1_000
BATCH_IMAGES = 16
BATCH_BYTES = 5_000_000
_IMAGE = (bytes, Path, Image.Image)


@dataclass(frozen=True)
class Answer:
    """Each is indexed like the rows. `probabilities` has a column for each class, if any."""

    predictions: "pd.Series[Any]"
    probabilities: pd.DataFrame | None
    # The id of the request that each row went in, for `send_labels`.
    ids: "pd.Series[str]"


class Deployed:
    def __init__(self, predict_url: str, key: str) -> None:
        self._connection = Connection(predict_url.rstrip("/").removesuffix("/predict"), key)
        self._most = BATCH_ROWS

    def predict(self, rows: pd.DataFrame | Sequence[Mapping[str, object]]) -> Answer:
        """An image is a Path, the bytes of its file, or a Pillow image. It is shrunk first."""
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
        records = _records(frame)
        images = any(isinstance(cell, _IMAGE) for row in records[:100] for cell in row.values())
        texts = (json.dumps(row, default=_as_json) for row in records)
        replies, done = [], 0
        with progress_line() as show:
            for batch in _batches(texts, BATCH_IMAGES if images else BATCH_ROWS):
                replies += self._ask(batch)
                if (done := done + len(batch)) < len(records):
                    show(f"{done / len(records):.0%} Predicting")
        for text in dict.fromkeys(text for reply in replies for text in reply["warnings"]):
            warnings.warn(text, stacklevel=2)
        said = pd.Series([it for reply in replies for it in reply["predictions"]], frame.index)
        shares = [it for reply in replies for it in reply.get("probabilities") or ()]
        chances = pd.DataFrame(shares, frame.index, replies[0]["classes"]) if shares else None
        ids = [reply["id"] for reply in replies for _ in reply["predictions"]]
        return Answer(said, chances, pd.Series(ids, frame.index, dtype=str))

    def send_labels(
        self, answer: Answer, labels: "pd.Series[Any] | pd.DataFrame | Sequence[object]"
    ) -> int:
        """Tells the site what was true, and gives the number of labels that it kept.

        A list has one for each row, with None where it is not known. A Series, or a DataFrame
        for several labels, is matched by its index and may leave rows out.
        """
        index = answer.ids.index
        if isinstance(labels, pd.Series | pd.DataFrame):
            if not labels.index.equals(index):
                if not (labels.index.is_unique and labels.index.isin(index).all()):
                    raise Refused("The labels' index must name rows of this answer, each once.")
                labels = labels.astype(object).reindex(index)
            labels = _listed(labels)
        if len(labels) != len(index):
            raise Refused(f"The answer has {len(index):,} rows, but {len(labels):,} labels came.")
        by_request: dict[str, list[object]] = {}
        for answer_id, label in zip(answer.ids, labels, strict=True):
            by_request.setdefault(answer_id, []).append(label)
        return sum(
            self._post("/labels", json.dumps({"id": it, "labels": some}, default=_as_json))["kept"]
            for it, some in by_request.items()
            if any(label is not None for label in some)
        )

    def _ask(self, rows: list[str]) -> list[Any]:
        """A model with pretrained features takes fewer rows at once, which its refusal shows."""
        if len(rows) <= self._most:
            try:
                return [self._post("/predict", f'{{"rows": [{",".join(rows)}]}}')]
            except TooLarge:
                if len(rows) == 1:
                    raise
                self._most = len(rows) - 1
        half = len(rows) // 2
        return self._ask(rows[:half]) + self._ask(rows[half:])

    def _post(self, path: str, body: str) -> Any:
        headers = {"Content-Type": "application/json"}
        return self._connection.ask("POST", path, data=body, headers=headers).json()


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _listed(labels: "pd.Series[Any] | pd.DataFrame") -> list[object]:
    if isinstance(labels, pd.Series):
        return [row["label"] for row in _records(labels.to_frame("label"))]
    return [row if any(it is not None for it in row.values()) else None for row in _records(labels)]


def _batches(rows: Iterable[str], most: int) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for row in rows:
        if batch and (len(batch) == most or size + len(row) > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += len(row)
    if batch:
        yield batch


def _as_json(cell: Any) -> object:
    if isinstance(cell, _IMAGE):
        return base64.b64encode(shrink(cell)).decode()
    return cell.isoformat() if hasattr(cell, "isoformat") else cell.item()
