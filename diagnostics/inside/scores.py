"""A predictor's answers on a scale where a sure model still shows small changes."""

import numpy as np

from diagnostics.predictor import Answer
from diagnostics.predictor.compiled import Floats

# Trees give probabilities of exactly 0 and 1, whose odds would be infinite.
_NEVER = 1e-12


def scores_of(answer: Answer) -> Floats:
    """Rows by classes in log-odds, or one column of quantities."""
    if answer.probabilities is None:
        return np.array(answer.predictions, np.float64)[:, None]
    return np.log(answer.probabilities + _NEVER) - np.log(1 - answer.probabilities + _NEVER)
