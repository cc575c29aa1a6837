import numpy as np

from diagnostics.predictor.bayes import Bayes
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.fitted import Fitted, Model
from diagnostics.predictor.layout import Layout
from diagnostics.predictor.network import Network
from diagnostics.predictor.points import Kernel, Neighbours, Points
from diagnostics.predictor.scanning import FEWEST_ROWS, scan
from diagnostics.predictor.text import Vocabulary
from diagnostics.predictor.trees import Trees


def warm_up() -> None:
    """Compiles every loop, or loads it from Numba's cache, so that no request has to wait.

    It starts no thread and uses neither BLAS nor OpenMP, so the process may fork afterwards.
    """
    none, first = np.empty(0, np.int64), np.zeros(1, np.int64)
    one, square = np.ones(1), np.ones((1, 1))
    cell = Sparse(np.arange(2), np.zeros(1, np.int32), one)
    points = Points(cell, one)
    models: tuple[Model, ...] = (
        Trees(first, np.zeros((1, 4), np.uint32), cell, one),
        Bayes(Network((square,), (one,)), square, square),
        Neighbours(points, cell, 1, 1, False),
        Kernel(points, "rbf", 1.0, 1, square, one),
    )
    for model in models:
        layout = Layout(isinstance(model, Trees), 1, first, none, none, one, one, none, none, none)
        Fitted(layout, model, "logits", first, 1).predict(Features(square, Sparse.empty(1)), first)
    Vocabulary((), one).encode([""], 0)
    scan(b'{"rows":[%b]}' % b",".join([b'{"a":1}'] * 3 * FEWEST_ROWS))
