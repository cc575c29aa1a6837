"""Sends dev rows as JSON through the prediction server's own code, and compares the answers."""

import json
import math
from collections.abc import Sequence

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.predictor import Predictor
from diagnostics.progress import Progress
from projects.runs.rows import PredictedRow
from serving.predict import body


class Disagreement(Refused):
    """A row is not answered as it was scored. Any other refusal may be a busy machine's doing."""


def replay(predictor: Predictor, scored: Sequence[PredictedRow], progress: Progress) -> int:
    """Returns how many rows were replayed. Refuses at the first that is answered differently."""
    count, step = min(len(scored), limits.REPLAY_ROWS), predictor.rows_at_once
    for start in range(0, count, step):
        progress(start / count, "Replaying dev rows")
        rows = scored[start : min(start + step, count)]
        for row, served in zip(rows, _answers(predictor, rows), strict=True):
            if not _same(row.predicted, served):
                raise Disagreement(
                    f"The dev row with id {row.id} was scored as “{row.predicted}” but is served "
                    f"as “{served}”, so this version must not answer. Train the run again."
                )
    return count


def _answers(predictor: Predictor, rows: Sequence[PredictedRow]) -> list[object]:
    sent = json.dumps({"rows": [row.inputs for row in rows]}).encode()
    return list(predictor.predict_rows(body.parse_rows(sent)).predictions)


def _same(scored: object, served: object) -> bool:
    if isinstance(scored, float) and isinstance(served, float):
        # An ONNX model works in single precision, in an order that depends on the batch.
        return math.isclose(scored, served, rel_tol=1e-4, abs_tol=1e-6)
    return scored == served
