"""One network for several yes/no labels, whose loss leaves out the labels that a row lacks."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.neural_network import MLPRegressor

from diagnostics.predictor.compiled import Floats
from diagnostics.training.families.lesson import Learnt, Lesson, Matrix
from diagnostics.training.families.networks import mlp

# scikit-learn refuses NaN among the labels.
MISSING = -1.0
_TINY = np.finfo(np.float64).eps


class MaskedNetwork(MLPRegressor):  # type: ignore[misc]
    """With no label missing, it is scikit-learn's multi-label classifier, weight for weight.

    It extends the regressor, because the classifier rounds every label to true or false.
    """

    # What a "no" and a "yes" count for: two rows, with a column for each label.
    worth: Floats

    def _initialize(self, *args: Any) -> None:
        super()._initialize(*args)
        self.out_activation_ = "logistic"

    def _backprop(
        self, inputs: Matrix, labels: Floats, weights: None, activations: list[Any], *rest: Any
    ) -> tuple[float, Any, Any]:
        said = self._forward_pass(activations)[-1]
        counts = np.where(labels == 1, self.worth[1], self.worth[0]) * (labels != MISSING)
        # The gradient at the outputs is `said` less the labels. These stand-ins scale it by
        # `counts`, so that a missing label pulls on no weight.
        aims = said - counts * (said - labels)
        _, *gradients = super()._backprop(inputs, aims, weights, activations, *rest)
        truths = np.where(labels == 1, said, 1 - said).clip(_TINY)
        penalty = self.alpha / 2 * sum(np.vdot(layer, layer) for layer in self.coefs_)
        return (penalty - xlogy(counts, truths).sum()) / len(labels), *gradients

    def score(self, inputs: Matrix, labels: Floats, sample_weight: None = None) -> float:
        """What early stopping watches: the share of known labels that are right."""
        right = (self._forward_pass_fast(inputs, check_input=False) > 0.5) == labels
        return float(right.sum() / (labels != MISSING).sum())


def shared_network(lesson: Lesson, *, balanced: bool) -> Learnt:
    """The lesson's labels have a column for each, with NaN for a gap."""
    labels = np.nan_to_num(lesson.labels, nan=MISSING)
    sides = np.stack([(labels == side).sum(axis=0) for side in (0, 1)])

    def network(**settings: Any) -> MaskedNetwork:
        made = MaskedNetwork(**settings)
        made.worth = sides.mean(axis=0) / sides.clip(1) if balanced else np.ones(sides.shape)
        return made

    return replace(mlp(replace(lesson, labels=labels), network), link="each_log_odds")
