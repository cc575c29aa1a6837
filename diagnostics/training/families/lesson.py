from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.features import Features
from diagnostics.predictor.fitted import Link, Model
from diagnostics.predictor.layout import Layout
from diagnostics.training.layouts import as_scipy

# A NumPy array or a SciPy sparse array; scikit-learn takes either.
Matrix = Any
# Under scikit-learn's names. `check_recipe` has checked each value's type.
Settings = dict[str, Any]

_DENSE_CELLS = 50_000_000


@dataclass(frozen=True)
class Lesson:
    """What one fit learns from."""

    layout: Layout
    features: Features
    rows: Ints
    # Positions among the classes present, or a quantity in standard units: divided by `scale`.
    labels: NDArray[Any]
    classes: int
    scale: float
    weights: Floats | None
    # For early stopping: which of the rows are watched and not fitted.
    aside: NDArray[np.bool_]
    settings: Settings
    seed: int
    threads: int
    # Whether this is the fit that is stored and served.
    kept: bool
    # With synthesis, for each row the place in `rows` of its original, which come first.
    origins: Ints | None = None

    def matrix(self, rows: Ints, *, dense_from: float = 0.3) -> Matrix:
        """Dense when at least this share of the cells are filled, and there is room."""
        if self.layout.for_trees:
            return self.layout.ranked(self.features, rows)
        matrix = as_scipy(self.layout.sparse(self.features, rows), self.layout.width)
        cells = len(rows) * self.layout.width
        if matrix.nnz >= (dense_from if cells <= _DENSE_CELLS else 0.6) * cells:
            return matrix.toarray()
        return matrix

    def answers_of(self, estimator: Any) -> Callable[[Ints], Floats]:
        if self.classes:
            return lambda rows: estimator.predict_proba(self.matrix(rows))
        return lambda rows: estimator.predict(self.matrix(rows))

    @property
    def link(self) -> Link:
        """For a model that scores two classes with one number."""
        return "quantity" if not self.classes else "log_odds" if self.classes == 2 else "logits"


@dataclass(frozen=True)
class Learnt:
    model: Model
    link: Link
    # scikit-learn's own probabilities or quantities for some rows; NaN where either would do.
    # A fit that is kept always has them.
    expected: Callable[[Ints], Floats] | None = None
    converged: bool = True
    early_stopping: bool = False
    losses: Callable[[], list[float]] = list
    notes: tuple[str, ...] = ()


def floats(array: Any) -> Floats:
    return np.array(array, np.float64, order="C")
