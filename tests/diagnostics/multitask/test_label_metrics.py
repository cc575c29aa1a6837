import numpy as np
import pytest
from sklearn import metrics

from diagnostics.goal import Metric
from diagnostics.metrics.measuring import error_of, measure
from diagnostics.metrics.rows import Rows, deal_lumps
from diagnostics.tallying.population import population_of

NAMES = ("a", "b", "c", "d")


def scored(n, seed, missing=0.3, together=0.0):
    """`together` is the share of each row's luck that all its labels have in common."""
    rng = np.random.default_rng(seed)

    def noise():
        return together**0.5 * rng.normal(size=(n, 1)) + (1 - together) ** 0.5 * rng.normal(
            size=(n, 4)
        )

    signal = noise() - [0, 0.3, 0.6, 1]
    actual, chances = (signal + 0.7 * noise() > 0) * 1.0, 1 / (1 + np.exp(-2 * signal))
    actual[:, 1:][rng.random((n, 3)) < missing] = np.nan
    units = np.arange(n)
    alike = np.ones(n), np.zeros(n, np.intp), units, deal_lumps(units)
    return Rows(NAMES, actual, (chances > 0.5) * 1.0, chances, *alike)


def pooled(score, rows, said):
    return score(rows.actual[rows.known], said[rows.known])


def each(score, rows, said):
    return [score(rows.actual[at, i], said[at, i]) for i, at in enumerate(rows.known.T)]


@pytest.mark.parametrize("name", ["f1", "precision", "recall", "jaccard"])
def test_counting_metrics_agree_with_scikit_learn_on_the_known_labels(name):
    rows, score = scored(300, 0), getattr(metrics, f"{name}_score")
    own = each(score, rows, rows.predicted)
    wanted = {
        Metric(name, average="micro"): pooled(score, rows, rows.predicted),
        Metric(name, average="macro"): np.mean(own),
        Metric(name, "c", "binary"): own[2],
    }
    for metric, value in wanted.items():
        assert 1 - error_of(metric, rows) == pytest.approx(value)


def test_the_other_metrics_agree_with_scikit_learn():
    rows, whole = scored(300, 1), scored(300, 1, missing=0)
    for name in ("roc_auc", "average_precision"):
        own = each(getattr(metrics, f"{name}_score"), rows, rows.probabilities)
        assert 1 - error_of(Metric(name, average="macro"), rows) == pytest.approx(np.mean(own))
    loss = pooled(metrics.log_loss, rows, rows.probabilities)
    assert error_of(Metric("log_loss"), rows) == pytest.approx(loss)
    hamming = pooled(metrics.hamming_loss, rows, rows.predicted)
    assert error_of(Metric("label_accuracy"), rows) == pytest.approx(hamming)
    exact = metrics.accuracy_score(whole.actual, whole.predicted)
    assert 1 - error_of(Metric("accuracy"), whole) == pytest.approx(exact)


@pytest.mark.parametrize("metric", [Metric("f1", average="micro"), Metric("label_accuracy")])
def test_intervals_hold_when_a_rows_labels_go_wrong_together(metric):
    true = error_of(metric, scored(200_000, 999, together=0.95))
    errors = [measure(metric, scored(150, seed, together=0.95)).error for seed in range(200)]
    assert 0.91 <= np.mean([it.low <= true <= it.high for it in errors]) <= 0.99


@pytest.mark.parametrize(
    ("metric", "score"),
    [
        (Metric("f1", average="micro"), metrics.f1_score),
        (Metric("label_accuracy"), metrics.accuracy_score),
    ],
)
def test_a_ceiling_is_the_error_with_those_rows_put_right(metric, score):
    rows = scored(300, 2)
    population = population_of(metric, rows, np.arange(300), seed=0)
    chosen, said = population.ids[::3], rows.predicted.copy()
    said[chosen] = np.nan_to_num(rows.actual[chosen])
    left = population.error_after(np.isin(population.ids, chosen) * 1.0)
    assert left == pytest.approx(1 - pooled(score, rows, said))
