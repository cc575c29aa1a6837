"""A 95% interval should hold the truth, a huge sample's value, about 95 times in 100."""

import os

import numpy as np
import pytest

from diagnostics.goal import Cost, Metric
from diagnostics.metrics.measuring import error_of, measure
from diagnostics.metrics.rows import Undefined
from tests.diagnostics.judged import rows_of

TRIALS = int(os.environ.get("COVERAGE_TRIALS", "100"))
# Three standard errors of the simulation below 95%, so that a sound interval never fails.
ENOUGH = 0.95 - 3 * np.sqrt(0.95 * 0.05 / TRIALS)

YES = ("yes", "binary")
OF_CLASSES = [
    Metric("accuracy"),
    Metric("balanced_accuracy"),
    Metric("precision", *YES),
    Metric("recall", *YES),
    Metric("f1", *YES),
    Metric("f1", None, "macro"),
    Metric("fbeta", *YES, beta=2),
    Metric("jaccard", *YES),
    Metric("roc_auc", *YES),
    Metric("average_precision", *YES),
    Metric("log_loss"),
    Metric("cost", costs=(Cost("yes", "no", 10),)),
]
OF_QUANTITIES = [Metric("rmse"), Metric("mae"), Metric("r2")]


def classified(rng, positives, negatives, together=1, bar=1.2, regions=1):
    """Rows of one unit share their class and most of their luck."""
    actual = np.repeat([1, 0], [positives * together, negatives * together])
    units = np.arange(len(actual)) // together
    luck = 0.9 * rng.normal(size=units[-1] + 1)[units] + 0.44 * rng.normal(size=len(actual))
    margin = 2.2 * actual + luck - bar
    yes = 1 / (1 + np.exp(-2 * margin))
    chances = np.column_stack([1 - yes, yes])
    return rows_of(actual, margin > 0, chances=chances, units=units, groups=units % regions)


def measured(rng, units, together=1):
    unit = np.arange(units * together) // together
    actual = rng.normal(size=units)[unit] + 0.5 * rng.normal(size=len(unit))
    miss = 0.5 * rng.laplace(size=units)[unit] + 0.2 * rng.normal(size=len(unit))
    return rows_of(actual, actual + miss, (), units=unit)


def coverage(metric, sample, times):
    """The share of intervals that hold the truth, and their width over that of an ideal one."""
    rng, errors = np.random.default_rng(0), []
    truth = error_of(metric, sample(rng, times))
    while len(errors) < TRIALS:
        try:
            errors.append(measure(metric, sample(rng, 1)).error)
        except Undefined:
            continue
    value, low, high = np.array([(it.value, it.low, it.high) for it in errors]).T
    covered, width = np.mean((low <= truth) & (truth <= high)), np.mean(high - low)
    print(f"{metric.title}: covers {covered:.1%}, width {width / (3.92 * value.std()):.2f}")
    return covered, width / (3.92 * value.std())


def named(metric):
    return metric.title


@pytest.mark.parametrize("metric", OF_CLASSES + OF_QUANTITIES, ids=named)
@pytest.mark.parametrize("together", [1, 15], ids=["independent", "grouped"])
def test_intervals_cover_without_being_needlessly_wide(metric, together):
    def sample(rng, times):
        units = times * (200 if together == 1 else 20)
        if metric in OF_QUANTITIES:
            return measured(rng, 3 * units, together)
        return classified(rng, units, 2 * units, together)

    covered, width = coverage(metric, sample, times=300)
    assert covered >= ENOUGH
    assert width < 1.6


@pytest.mark.parametrize("metric", OF_CLASSES, ids=named)
def test_intervals_cover_with_only_five_positives(metric):
    covered, _ = coverage(metric, lambda rng, k: classified(rng, 5 * k, 195 * k, bar=1.9), 1000)
    assert covered >= ENOUGH


@pytest.mark.parametrize("over", ["mean", "worst"])
def test_intervals_cover_over_regions_that_are_in_truth_alike(over):
    metric = Metric("accuracy", group="region", over=over)
    covered, _ = coverage(metric, lambda rng, k: classified(rng, 200 * k, 200 * k, regions=5), 1000)
    assert covered >= ENOUGH


@pytest.mark.parametrize("metric", [Metric("f1", *YES), Metric("log_loss")], ids=named)
def test_a_paired_difference_between_equal_models_seldom_excludes_zero(metric):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        first, second = (measure(metric, classified(rng, 40, 160)).draws for _ in range(2))
        gain = (first - second).estimate()
        alarms += gain.above_zero or gain.below_zero
    assert 1 - alarms / TRIALS >= ENOUGH


def test_pairing_sees_a_gain_that_separate_intervals_hide():
    actual = np.zeros(2000)
    first, second = (
        measure(Metric("accuracy"), rows_of(actual, np.arange(2000) < wrong))
        for wrong in (400, 380)
    )
    assert second.error.high > first.error.value
    assert (first.draws - second.draws).estimate().above_zero
