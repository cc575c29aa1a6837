"""What a predictor costs to serve, for a goal's limits on latency, size and memory."""

import io
import statistics
import time
from itertools import cycle, islice

from diagnostics import packing
from diagnostics.predictions import Footprint
from diagnostics.predictor.graph import Graph
from diagnostics.predictor.predictor import Predictor
from diagnostics.predictor.rows import Rows

_CALLS = 25
# A Python string, its place in a tuple, and its entry in a dictionary.
_BYTES_PER_WORD = 140


def measure(predictor: Predictor, rows: Rows) -> Footprint:
    """Latency is the median over single rows. Memory is the model's own, without the server's."""
    seconds = []
    for row in islice(cycle(rows), _CALLS):
        began = _clock(predictor)
        predictor.predict_rows([row])
        seconds.append(_clock(predictor) - began)
    stored = io.BytesIO()
    predictor.save(stored)
    header, arrays = packing.pack(predictor)
    words = predictor.encoder.term_count + int(predictor.encoder.levels.sum())
    memory = len(header) + sum(array.nbytes for array in arrays.values()) + words * _BYTES_PER_WORD
    shared = predictor.encoder.backbone_bytes
    return Footprint(
        1000 * statistics.median(seconds), stored.tell() + shared, memory + shared, shared
    )


def _clock(predictor: Predictor) -> float:
    """Processor time, so that other jobs on the machine do not count against a model."""
    fitted = predictor.fitted
    return time.thread_time() + (fitted.keeper.cpu_seconds if isinstance(fitted, Graph) else 0)
