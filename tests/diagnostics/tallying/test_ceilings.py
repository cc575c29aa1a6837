import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn import metrics as outside

from diagnostics.goal import Cost, Metric
from diagnostics.metrics.catalogue import METRICS
from diagnostics.metrics.rows import Rows, deal_lumps
from diagnostics.tallying.ceilings import Counter
from diagnostics.tallying.changes import changes
from diagnostics.tallying.population import population_of

CLASSES = ("a", "b", "c")


def rows_of(actual, predicted, classes=(), weights=None, groups=None):
    units = np.arange(len(actual))
    return Rows(
        classes,
        np.asarray(actual, float),
        np.asarray(predicted, float),
        None,
        np.ones(len(units)) if weights is None else weights,
        np.zeros(len(units), np.intp) if groups is None else groups,
        units,
        deal_lumps(units),
    )


def judged(metric, rows, planted, size, seed=0):
    population = population_of(metric, rows, np.arange(len(rows)), seed)
    votes = planted[population.ids].astype(float)
    votes[size:] = np.nan
    return Counter(population).ceiling(votes)


def classified(rng, size=6_000):
    """Class "c" is rare, and the planted category is mostly its errors."""
    actual = rng.choice(3, size, p=[0.6, 0.36, 0.04])
    predicted = np.where(
        rng.random(size) < np.where(actual == 2, 0.5, 0.2), rng.choice(3, size), actual
    )
    return actual, predicted, rng.random(size) < np.where(actual == 2, 0.8, 0.2)


def measured(rng, size=3_000):
    """Misses have heavy tails, and the planted category holds the larger ones."""
    actual, planted = rng.normal(50, 20, size), rng.random(size) < 0.1
    return actual, actual + rng.standard_t(3, size) * np.where(planted, 6, 2), planted


def of_c(score, **options):
    return lambda y, p: 1 - score(y, p, labels=[2], average="macro", **options)


ERRORS = [
    (Metric("accuracy"), lambda y, p: 1 - outside.accuracy_score(y, p)),
    (Metric("balanced_accuracy"), lambda y, p: 1 - outside.balanced_accuracy_score(y, p)),
    (Metric("precision", "c", "binary"), of_c(outside.precision_score)),
    (Metric("recall", "c", "binary"), of_c(outside.recall_score)),
    (Metric("f1", "c", "binary"), of_c(outside.f1_score)),
    (Metric("f1", average="macro"), lambda y, p: 1 - outside.f1_score(y, p, average="macro")),
    (Metric("fbeta", "c", "binary", beta=2), of_c(outside.fbeta_score, beta=2)),
    (Metric("jaccard", "c", "binary"), of_c(outside.jaccard_score)),
    (
        Metric("cost", costs=(Cost("c", "a", 20),)),
        lambda y, p: np.mean((y != p) + 19 * (y - p == 2)),
    ),
    *(
        (Metric(name), lambda y, p: np.mean(y != p))
        for name in ("roc_auc", "average_precision", "log_loss")
    ),
    (Metric("rmse"), outside.root_mean_squared_error),
    (Metric("mae"), outside.mean_absolute_error),
    (Metric("r2"), lambda y, p: 1 - outside.r2_score(y, p)),
]


def test_every_metric_is_checked_below():
    tasks = {"binary", "regression"}
    assert {metric.name for metric, _ in ERRORS} == {
        name for name, kind in METRICS.items() if tasks.intersection(kind.tasks)
    }


@pytest.mark.parametrize(("metric", "error"), ERRORS, ids=[metric.title for metric, _ in ERRORS])
def test_a_sample_estimates_the_error_left_by_really_fixing_the_category(metric, error):
    is_quantity = "regression" in metric.kind.tasks
    actual, predicted, planted = (measured if is_quantity else classified)(np.random.default_rng(1))
    rows = rows_of(actual, predicted, () if is_quantity else CLASSES)
    truth = error(actual, np.where(planted, actual, predicted))
    assert judged(metric, rows, planted, len(rows)).left.value == approx(truth)

    lefts = [judged(metric, rows, planted, 100, seed).left for seed in range(40)]
    assert np.mean([left.value for left in lefts]) == approx(
        truth, abs=0.03 * error(actual, predicted)
    )
    assert sum(left.low <= truth <= left.high for left in lefts) >= 35


def test_weights_and_groups_count_as_they_do_in_the_metric():
    rng = np.random.default_rng(2)
    actual, predicted, _ = classified(rng)
    weights, groups = rng.choice([0, 1, 5.0], len(actual)), (rng.random(len(actual)) < 0.1) * 1
    planted = (weights == 5) & (groups == 1)
    wrong = (actual != predicted) & ~planted
    truth = np.mean(
        [np.average(wrong[groups == it], weights=weights[groups == it]) for it in (0, 1)]
    )
    metric = Metric("accuracy", weight="w", group="g")
    rows = rows_of(actual, predicted, CLASSES, weights, groups)
    lefts = [judged(metric, rows, planted, 100, seed).left.value for seed in range(30)]
    assert np.mean(lefts) == approx(truth, rel=0.05)


def test_a_rare_class_is_sampled_more_without_inflating_its_share():
    actual, predicted, _ = classified(np.random.default_rng(3))
    truth = np.mean(actual[actual != predicted] == 2)
    ceiling = judged(
        Metric("balanced_accuracy"), rows_of(actual, predicted, CLASSES), actual == 2, 100
    )
    assert ceiling.count > 150 * truth
    assert ceiling.share.value == approx(truth)


def ten_percent_wrong():
    rows = rows_of(np.zeros(10_000), np.arange(10_000) < 1_000, ("a", "b"))
    return Counter(population_of(Metric("accuracy"), rows, np.arange(10_000), 0))


def votes_for(places):
    return np.where(np.arange(1_000) < 100, np.isin(np.arange(1_000), places), np.nan)


def test_at_ten_percent_error_five_in_a_hundred_leave_nine_and_a_half():
    five, fifty = (ten_percent_wrong().ceiling(votes_for(range(n))) for n in (5, 50))
    assert (five.left.value, fifty.left.value) == approx((0.095, 0.05))
    assert (five.share.low, five.share.high) == approx((0.0215, 0.1118), abs=1e-4)
    assert (five.left.low, five.left.high) == approx((0.08882, 0.09785), abs=1e-5)


def test_a_category_of_everything_leaves_nothing():
    assert ten_percent_wrong().ceiling(votes_for(range(100))).left.value == approx(0)


@pytest.mark.parametrize(("ahead", "behind"), [(25, 15), (11, 1), (5, 0), (6, 0), (27, 13)])
def test_a_lead_is_clear_when_mcnemars_exact_test_says_so(ahead, behind):
    both = range(80, 100)
    leader, rival = [*range(ahead), *both], [*range(ahead, ahead + behind), *both]
    lead = ten_percent_wrong().lead(votes_for(leader), votes_for(rival))
    assert lead.clear == (binomtest(ahead, ahead + behind).pvalue < 0.05)
    assert lead.clear or lead.more > 0


def test_only_rows_that_both_models_were_judged_on_are_fixed_or_broken():
    before = rows_of([0, 0, 0, 0], [1, 1, 1, 0], CLASSES)
    after = rows_of([0, 0, 0, 0], [0, 2, 1, 1], CLASSES)
    changed = changes(before, np.array([1, 2, 3, 4]), after, np.array([2, 3, 4, 5]))
    assert (changed.fixed.tolist(), changed.broke.tolist()) == ([2], [4])
    assert changed.among(np.array([1, 2, 3])) == (1, 2)


def test_a_quantity_is_fixed_when_halved_and_broken_when_doubled_and_large():
    ids, actual = np.arange(4), np.zeros(4)
    changed = changes(rows_of(actual, [10, 10, 1, 1]), ids, rows_of(actual, [4, -6, 3, 9]), ids)
    assert (changed.fixed.tolist(), changed.broke.tolist()) == ([0], [3])


def test_withdrawing_every_flag_gains_no_precision():
    rows = rows_of([0, 0, 2, 0], [2, 2, 0, 0], CLASSES)
    ceiling = judged(Metric("precision", "c", "binary"), rows, np.arange(4) < 2, 3)
    assert ceiling.left.value == 1
