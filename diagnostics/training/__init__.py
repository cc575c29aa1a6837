"""scikit-learn fits; the fitted arrays become the predictor; the predictor does the rest."""

from diagnostics.training.baselines import fit_baselines
from diagnostics.training.encoding import predict_table
from diagnostics.training.run import Trained, train

__all__ = ["Trained", "fit_baselines", "predict_table", "train"]
