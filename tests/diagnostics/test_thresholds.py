from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

from diagnostics.thresholds import probability_curves
from tests.diagnostics.judged import Sitting

SITTING = Sitting.of(dev=3000)
ACTUAL = np.arange(3000) % 2


def curves_of(yes):
    outputs = SITTING.run()
    said = replace(outputs.predictions, probabilities=np.column_stack([1 - yes, yes]))
    return probability_curves(
        SITTING.table, SITTING.goal, SITTING.split, replace(outputs, predictions=said)
    )


def chances():
    return np.random.default_rng(0).random(3000) * 0.7 + 0.3 * ACTUAL


def test_the_points_are_scikit_learns():
    yes = chances().round(2)
    curves = curves_of(yes)
    alarms, recall, _ = roc_curve(ACTUAL, yes, drop_intermediate=False)
    assert [cut.false_alarm_rate for cut in curves.cuts] == pytest.approx(alarms[1:])
    assert [cut.recall for cut in curves.cuts] == pytest.approx(recall[1:])
    precision = precision_recall_curve(ACTUAL, yes)[0]
    assert [cut.precision for cut in curves.cuts] == pytest.approx(precision[-2::-1])
    observed, predicted = calibration_curve(ACTUAL, yes, n_bins=10)
    assert [it.observed.value for it in curves.calibration] == pytest.approx(observed)
    assert [it.predicted for it in curves.calibration] == pytest.approx(predicted)


def test_a_long_curve_is_thinned_but_keeps_its_area():
    cuts = curves_of(chances()).cuts
    area = np.trapezoid([cut.recall for cut in cuts], [cut.false_alarm_rate for cut in cuts])
    assert len(cuts) <= 200
    assert area == pytest.approx(roc_auc_score(ACTUAL, chances()), abs=0.002)
