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

from mlrounds_client.connection import Connection
from mlrounds_client.images import shrink
from mlrounds_client.results import progress_line

# Well inside the server's limits on a request's rows, bytes and time.
BATCH_ROWS = 1_000
BATCH_IMAGES = 16
BATCH_BYTES = 5_000_000
_IMAGE = (bytes, Path, Image.Image)


@dataclass(frozen=True)
class Answer:
    """Both are indexed like the rows. `probabilities` has a column for each class, if any."""

    predictions: "pd.Series[Any]"
    probabilities: pd.DataFrame | None


class Deployed:
    def __init__(self, predict_url: str, key: str) -> None:
        self._connection = Connection(predict_url, key)

    def predict(self, rows: pd.DataFrame | Sequence[Mapping[str, object]]) -> Answer:
        """An image is a Path, the bytes of its file, or a Pillow image. It is shrunk first."""
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
        records = frame.astype(object).where(frame.notna(), None).to_dict("records")
        images = any(isinstance(cell, _IMAGE) for row in records[:100] for cell in row.values())
        texts = (json.dumps(row, default=_as_json) for row in records)
        replies, done, headers = [], 0, {"Content-Type": "application/json"}
        with progress_line() as show:
            for batch in _batches(texts, BATCH_IMAGES if images else BATCH_ROWS):
                body = f'{{"rows": [{",".join(batch)}]}}'
                replies.append(self._connection.ask("POST", "", data=body, headers=headers).json())
                if (done := done + len(batch)) < len(records):
                    show(f"{done / len(records):.0%} Predicting")
        for text in dict.fromkeys(text for reply in replies for text in reply["warnings"]):
            warnings.warn(text, stacklevel=2)
        said = pd.Series([it for reply in replies for it in reply["predictions"]], frame.index)
        shares = [it for reply in replies for it in reply.get("probabilities") or ()]
        return Answer(
            said, pd.DataFrame(shares, frame.index, replies[0]["classes"]) if shares else None
        )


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
