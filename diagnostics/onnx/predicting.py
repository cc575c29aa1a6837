"""An uploaded model's answers for a table's rows, by the very steps that serve it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from diagnostics.errors import Refused
from diagnostics.predictions import Predictions
from diagnostics.predictor import Predictor
from diagnostics.predictor.compiled import Ints
from diagnostics.predictor.feeds import BadRow, Tensor
from diagnostics.predictor.graph import Graph
from diagnostics.predictor.rows import RowReader
from diagnostics.progress import Progress, silent
from diagnostics.table import Table
from diagnostics.training.threads import cores


def graph_of(predictor: Predictor) -> Graph:
    assert isinstance(predictor.fitted, Graph)
    return predictor.fitted


def predict_ids(
    predictor: Predictor, table: Table, ids: Ints, progress: Progress = silent
) -> Predictions:
    """`ids` ascend."""
    said = raw_scores(predictor, table, ids, progress)
    try:
        return Predictions(ids, *graph_of(predictor).answers(said))
    except BadRow as bad:
        raise _by_id(bad, ids) from bad


def raw_scores(
    predictor: Predictor, table: Table, ids: Ints, progress: Progress = silent
) -> Tensor:
    graph, encoder = graph_of(predictor), predictor.encoder
    reader, names = RowReader(encoder, ()), [column.name for column in predictor.inputs]

    def run(some: Ints) -> Tensor:
        try:
            return graph.run(encoder, reader.read(table.rows(some, names))[0])
        except BadRow as bad:
            raise _by_id(bad, some) from bad

    step = predictor.rows_at_once
    done: list[Tensor] = []
    with ThreadPoolExecutor(cores()) as pool:
        for block in pool.map(run, np.split(ids, range(step, len(ids), step))):
            done.append(block)
            progress(min(len(done) * step / len(ids), 1), "Running the model")
    return np.concatenate(done)


def _by_id(bad: BadRow, ids: Ints) -> Refused:
    return Refused(f"In the row with the id {ids[bad.row]}, {bad.fault}")
