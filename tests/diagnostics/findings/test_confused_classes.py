import numpy as np
import pytest

from diagnostics.findings import check_predictions
from diagnostics.predictions import Baselines, Outputs, Predictions
from tests.diagnostics.planting import noisy, prepared

NAMES = ("ant", "bee", "fly", "moth")
ACTUAL = np.arange(1200) % 4
TABLE, TARGET, SPLIT = prepared(noisy(1200).assign(y=np.array(NAMES)[ACTUAL]))


def model(scores):
    """Predictions whose row of `scores` is what each true class looks like, plus noise."""
    odds = np.exp(np.array(scores)[ACTUAL] + np.random.default_rng(0).normal(size=(1200, 4)))
    return Predictions(SPLIT.ids, odds.argmax(1).astype(float), odds / odds.sum(1, keepdims=True))


def found(scores, baselines=None, names=NAMES):
    return check_predictions(TABLE, TARGET, SPLIT, Outputs(names, model(scores)), baselines)


GOOD = 4 * np.eye(4)
MERGED = GOOD[[0, 1, 1, 3]] + np.outer([0, 4, 4, 0], [0, 0, 1, 0])


@pytest.mark.parametrize("order", [[2, 1, 0, 3], [1, 2, 0, 3]])
def test_classes_taken_for_each_other_are_swapped(order):
    (finding,) = found(GOOD[order])
    assert finding.code == "swapped-classes"
    assert "“fly” rows for “ant”" in finding.message


def test_a_pair_told_from_the_rest_but_not_apart_is_one_class():
    (finding,) = found(MERGED)
    assert finding.code == "duplicate-classes"
    assert "“bee” and “fly”" in finding.message


def test_a_pair_that_a_baseline_tells_apart_is_two_classes():
    assert not found(MERGED, Baselines(NAMES, {"linear": model(GOOD)}))


@pytest.mark.parametrize("scores", [GOOD, GOOD / 4, 0 * GOOD, MERGED + GOOD / 4])
def test_good_weak_and_useless_models_raise_no_alarm(scores):
    assert not found(scores)


def test_classes_are_matched_by_name():
    assert not found(GOOD[::-1], names=NAMES[::-1])
