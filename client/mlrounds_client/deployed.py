"""Calling a model that the site serves."""

import base64
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlrounds_client.connection import Connection

# Well inside the server's limits on a request's rows and bytes.
BATCH_ROWS = 1_000
BATCH_BYTES = 5_000_000


@dataclass(frozen=True)
class Answer:
    """Both are indexed like the rows. `probabilities` has a column for each class, if any."""

    predictions: "pd.Series[Any]"
    probabilities: pd.DataFrame | None


class Deployed:
    def __init__(self, predict_url: str, key: str) -> None:
        self._connection = Connection(predict_url, key)

    def predict(self, rows: pd.DataFrame | Sequence[Mapping[str, object]]) -> Answer:
        """An image is the bytes of its file."""
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
        records = frame.astype(object).where(frame.notna(), None).to_dict("records")
        replies = [
            self._connection.ask(
                "POST",
                "",
                data=f'{{"rows": [{",".join(batch)}]}}',
                headers={"Content-Type": "application/json"},
            ).json()
            for batch in _batches([json.dumps(row, default=_as_json) for row in records])
        ]
        for text in dict.fromkeys(text for reply in replies for text in reply["warnings"]):
            warnings.warn(text, stacklevel=2)
        said = pd.Series([it for reply in replies for it in reply["predictions"]], frame.index)
        shares = [it for reply in replies for it in reply.get("probabilities") or ()]
        return Answer(
            said, pd.DataFrame(shares, frame.index, replies[0]["classes"]) if shares else None
        )


def _batches(rows: list[str]) -> list[list[str]]:
    batches, size = list[list[str]](), 0
    for row in rows:
        if not batches or len(batches[-1]) == BATCH_ROWS or size + len(row) > BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(row)
        size += len(row)
    return batches


def _as_json(cell: Any) -> object:
    if isinstance(cell, bytes):
        return base64.b64encode(cell).decode()
    return cell.isoformat() if hasattr(cell, "isoformat") else cell.item()
