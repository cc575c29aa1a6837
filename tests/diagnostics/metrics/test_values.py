import numpy as np
import pytest
from sklearn import metrics as sk

from diagnostics.goal import Cost, Metric
from diagnostics.metrics.catalogue import METRICS
from diagnostics.metrics.draws import wilson
from diagnostics.metrics.measuring import error_of, measure
from diagnostics.metrics.rows import Undefined
from tests.diagnostics.judged import rows_of

COUNTING = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "jaccard": sk.jaccard_score,
    "fbeta": lambda *rows, **options: sk.fbeta_score(*rows, beta=2, **options),
}


def classified(classes, weighted):
    """Uneven classes and tied probabilities."""
    rng, n = np.random.default_rng(classes), 700
    actual = rng.choice(classes, n, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    votes = rng.integers(1, 6, (n, classes)) + 2 * np.eye(classes)[actual]
    chances = votes / votes.sum(axis=1, keepdims=True)
    weights = rng.integers(0, 4, n) * 0.7 if weighted else None
    names = tuple("abcd"[:classes])
    return rows_of(actual, chances.argmax(axis=1), names, chances=chances, weights=weights)


def score(metric, rows):
    assert measure(metric, rows).error.value == pytest.approx(error_of(metric, rows))
    return METRICS[metric.name].score(error_of(metric, rows))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
class TestAgainstScikitLearn:
    @pytest.mark.parametrize("name", COUNTING)
    @pytest.mark.parametrize("average", ["binary", "macro", "micro"])
    def test_counting_metrics(self, classes, weighted, name, average):
        rows, one = classified(classes, weighted), average == "binary"
        metric = Metric(name, "a" if one else None, average, beta=2 if name == "fbeta" else 1)
        options = {"labels": [0], "average": "macro"} if one else {"average": average}
        expected = COUNTING[name](
            rows.actual, rows.predicted, sample_weight=rows.weights, **options
        )
        assert score(metric, rows) == pytest.approx(expected)

    def test_accuracy_balanced_accuracy_and_log_loss(self, classes, weighted):
        rows = classified(classes, weighted)
        for name, function, said in [
            ("accuracy", sk.accuracy_score, rows.predicted),
            ("balanced_accuracy", sk.balanced_accuracy_score, rows.predicted),
            ("log_loss", sk.log_loss, rows.probabilities),
        ]:
            expected = function(rows.actual, said, sample_weight=rows.weights)
            metric = Metric(name, weight="w" if weighted else None)
            assert score(metric, rows) == pytest.approx(expected)

    @pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
    def test_ordering_metrics(self, classes, weighted, name):
        rows, function = classified(classes, weighted), getattr(sk, f"{name}_score")
        each = [
            function(rows.actual == at, rows.probabilities[:, at], sample_weight=rows.weights)
            for at in range(classes)
        ]
        assert score(Metric(name, "b", "binary"), rows) == pytest.approx(each[1])
        assert score(Metric(name, None, "macro"), rows) == pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    ("name", "function"),
    [("rmse", sk.root_mean_squared_error), ("mae", sk.mean_absolute_error), ("r2", sk.r2_score)],
)
def test_quantities_agree_with_scikit_learn_even_far_from_zero(name, function):
    rng = np.random.default_rng(0)
    actual, weights = 1e9 + rng.normal(size=900), rng.random(900)
    predicted = actual + rng.normal(0, 0.5, 900)
    expected = function(actual, predicted, sample_weight=weights)
    assert score(Metric(name), rows_of(actual, predicted, (), weights=weights)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("hits", "false_alarms", "misses", "f1"), [(171, 9, 19, 0.924), (833, 17, 147, 0.910)]
)
def test_f1_of_a_known_precision_and_recall(hits, false_alarms, misses, f1):
    counts = [hits, false_alarms, misses]
    rows = rows_of(np.repeat([1, 0, 1], counts), np.repeat([1, 1, 0], counts))
    assert score(Metric("f1", "yes", "binary"), rows) == pytest.approx(f1, abs=5e-4)


def test_five_wrong_in_a_hundred_has_the_wilson_interval():
    error = measure(Metric("accuracy"), rows_of([0] * 100, [1] * 5 + [0] * 95)).error
    assert (error.low, error.high) == pytest.approx((0.0215, 0.1118), abs=5e-5)
    assert (wilson(0, 7).low, wilson(7, 7).high) == (0, 1)


def test_guessing_among_ten_balanced_classes_is_right_a_tenth_of_the_time():
    rows = rows_of(np.arange(50) % 10, None, tuple("0123456789"))
    assert score(Metric("accuracy"), rows) == pytest.approx(0.1)


def test_a_priced_mistake_costs_its_price_and_any_other_costs_one():
    metric = Metric("cost", costs=(Cost(actual="yes", predicted="no", cost=10),))
    assert error_of(metric, rows_of([1, 0, 0, 1], [0, 1, 0, 1])) == pytest.approx(11 / 4)


@pytest.mark.parametrize(("over", "expected"), [("mean", 0.25), ("worst", 0.5)])
def test_a_small_region_counts_as_much_as_a_large_one(over, expected):
    rows = rows_of([0] * 10, [0] * 9 + [1], groups=[0] * 8 + [1] * 2)
    assert score(Metric("accuracy", group="region", over=over), rows) == pytest.approx(1 - expected)


@pytest.mark.parametrize(
    ("name", "actual", "reason"),
    [
        ("roc_auc", [1, 1], "every row is “yes”"),
        ("recall", [0, 0], "no row is “yes”"),
        ("f1", [0, 0], "no row is “yes”"),
        ("precision", [0, 1], "no row is predicted to be “yes”"),
    ],
)
def test_an_undefined_metric_says_why(name, actual, reason):
    with pytest.raises(Undefined, match=reason):
        measure(
            Metric(name, "yes", "binary"), rows_of(actual, [0, 0], chances=np.full((2, 2), 0.5))
        )


def test_a_group_with_one_class_does_not_lower_the_mean_auc():
    chances = np.array([[0.9, 0.1], [0.2, 0.8], [0.5, 0.5], [0.5, 0.5]])
    rows = rows_of([0, 1, 0, 0], [0, 1, 0, 0], chances=chances, groups=[0, 0, 1, 1])
    assert score(Metric("roc_auc", "yes", "binary", group="region"), rows) == 1


def test_a_class_that_no_row_carries_is_left_out_of_an_average():
    rows = rows_of([0, 1], [0, 1], ("a", "b", "empty"), chances=np.eye(3)[:2])
    assert [score(Metric(name, None, "macro"), rows) for name in ("f1", "roc_auc")] == [1, 1]
