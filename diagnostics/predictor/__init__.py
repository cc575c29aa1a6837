"""A trained model as plain arrays. It makes the stored predictions, and it is what is served.

Nothing here imports pandas or scikit-learn. Each row is worked out alone, by the same steps in
the same order and never through BLAS, so its answer cannot depend on the rows sent with it.
"""

from diagnostics.predictor.footprint import measure
from diagnostics.predictor.predictor import Answer, Predictor
from diagnostics.predictor.warming import warm_up

__all__ = ["Answer", "Predictor", "measure", "warm_up"]
