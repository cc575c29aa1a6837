import io
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, recall_score

from diagnostics.predictions import Baselines, Predictions
from diagnostics.recipe import Recipe
from diagnostics.training import fit_baselines, train, workbench
from diagnostics.training.subsets import Sampler, curve_sizes
from diagnostics.training.threads import run_all
from diagnostics.training.workbench import Workbench
from tests.diagnostics.training.problems import (
    KINDS,
    error_of,
    every_kind,
    mixed,
    problem,
    quick,
    stored,
)


def rare_class():
    rng = np.random.default_rng(0)
    y = (rng.random(3000) < 0.06).astype(int)
    return problem({"x": rng.normal(size=3000) + 1.3 * y, "y": y})


def scored(metric, case, predictions):
    return metric(case[0].frame.loc[predictions.ids, "y"], predictions.values)


def test_half_the_training_rows_predict_all_of_train_dev_and_dev():
    case = mixed(parts=np.resize(["train", "train", "train_dev", "dev", "test"], 400))
    half = train(*case, Recipe("tree")).outputs.half_data
    assert half.size == len(half.seen.ids) == 80
    assert set(half.seen.ids) < set(case[2].ids_in("train"))
    assert np.array_equal(half.held_out.ids, case[2].ids_in("train_dev", "dev"))


def test_a_curve_has_nested_balanced_subsets_and_one_held_out_set():
    case = rare_class()
    outputs = train(*case, Recipe("linear", curve=True)).outputs
    sizes = sorted({fit.size for fit in outputs.curve})
    assert (len(sizes), sizes[-1]) == (8, 1800)
    expected = [(size, repeat) for size in sizes[:-1] for repeat in range(3)] + [(1800, 0)]
    assert [(fit.size, fit.repeat) for fit in outputs.curve] == expected
    labels = case[0].frame["y"]
    share = labels[case[2].ids_in("train")].mean()
    for fit, larger in zip(outputs.curve, outputs.curve[3:], strict=False):
        assert set(fit.seen.ids) < set(larger.seen.ids)
        assert labels[fit.seen.ids].sum() == pytest.approx(share * fit.size, abs=1.5)
        assert np.array_equal(fit.held_out.ids, case[2].ids_in("dev"))
    assert set(outputs.curve[0].seen.ids) != set(outputs.curve[1].seen.ids)


@given(st.integers(12, 2_000_000))
def test_a_curve_has_five_to_eight_sizes_with_half_and_all(rows):
    sizes = curve_sizes(rows)
    assert 5 <= len(sizes) <= 8
    assert sizes == sorted(set(sizes))
    assert rows // 2 in sizes
    assert sizes[-1] == rows


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=1), st.booleans())
def test_units_stay_whole_in_every_subset(pairs, by_class):
    labels, units = np.array(pairs).T
    sampler, rows = Sampler(labels.astype(float), units, by_class), np.arange(len(pairs))
    order = sampler.order(rows, (0,))
    assert sorted(order) == list(rows)
    assert np.count_nonzero(np.diff(units[order])) == len(set(units)) - 1
    folds = sampler.folds(rows, (0,))
    assert len(folds) == (min(5, len(set(units))) if len(set(units)) > 1 else 0)
    aside = sampler.set_aside(rows, 0.3, (0,))
    rest = np.setdiff1d(rows, aside)
    assert len(rest)
    assert not by_class or set(labels[rest]) == set(labels)
    for fitted, held_out in [*folds, (rest, aside)]:
        assert not set(units[fitted]) & set(units[held_out])
        assert len(fitted) + len(held_out) == len(rows)


def test_folds_cover_train_and_dev_once_and_spread_a_rare_class():
    case = rare_class()
    folds = train(*case, Recipe("linear"), folds=True).outputs.folds
    pooled = Predictions.pooled([fit.held_out for fit in folds])
    assert np.array_equal(pooled.ids, case[2].ids_in("train", "dev"))
    assert np.ptp([case[0].frame.loc[fit.held_out.ids, "y"].sum() for fit in folds]) <= 1


def test_folds_cannot_learn_noise_through_chosen_terms_or_ranked_categories():
    rng = np.random.default_rng(0)
    frame = {
        "note": [" ".join(f"w{n}" for n in rng.integers(3000, size=30)) for _ in range(500)],
        "code": [f"c{n}" for n in rng.integers(30, size=500)],
        "y": rng.integers(2, size=500),
    }
    case = problem(frame, note="text")
    folds = train(*case, quick("boosting", params={"max_iter": 5}), folds=True).outputs.folds
    pooled = Predictions.pooled([fit.held_out for fit in folds])
    assert np.mean(pooled.values == case[0].frame.loc[pooled.ids, "y"]) < 0.57


@pytest.mark.parametrize(("limit", "expected"), [(239, True), (240, False)])
def test_early_stopping_is_decided_by_the_whole_training_part(limit, expected, monkeypatch):
    monkeypatch.setattr(workbench, "EARLY_STOPPING_ROWS", limit)
    bench = Workbench.prepare(*mixed(), drop=())
    for rows in (bench.rows("train"), bench.rows("train")[:50]):
        assert bench.fit(quick("boosting"), rows).learnt.early_stopping is expected


def test_a_few_rows_can_be_fitted_unless_the_inputs_say_nothing():
    sound = mixed()
    blind = problem({"x": np.r_[1, np.zeros(99)], "y": np.resize([0, 1], 100)})
    for case, fits in ((sound, True), (blind, False)):
        seen = train(*case, Recipe("linear")).outputs.few_rows.seen
        actual = case[0].labels("y")[seen.ids]
        assert len(seen.ids) == 20
        assert (actual == np.array(case[1].classes)[seen.values.astype(int)]).all() == fits


@pytest.mark.parametrize("model", ["linear", "boosting", "mlp", "naive_bayes", "kernel"])
def test_balanced_weights_find_more_of_a_rare_class(model):
    case = rare_class()
    small = {"boosting": {"max_depth": 2}, "kernel": {"kernel": "linear"}}.get(model, {})
    if model == "kernel":
        case = problem(case[0].frame[:800])
    recalls = []
    for weight in (None, "balanced"):
        outputs = train(*case, quick(model, params=small | {"class_weight": weight})).outputs
        recalls.append(scored(recall_score, case, outputs.predictions))
    assert recalls[1] > recalls[0] + 0.3


def test_a_threshold_is_chosen_on_training_rows_and_applied_everywhere():
    case, shown = rare_class(), set()

    def error(predictions):
        shown.update(predictions.ids)
        return 1 - scored(balanced_accuracy_score, case, predictions)

    plain = train(*case, Recipe("linear")).outputs
    tuned = train(*case, Recipe("linear", tune_threshold=True), error=error)
    assert shown == set(case[2].ids_in("train"))
    outputs, dev = tuned.outputs, case[2].ids_in("dev", "test")
    assert error(outputs.predictions.of(dev)) < error(plain.predictions.of(dev)) - 0.1
    for found in (outputs.predictions, outputs.half_data.held_out):
        assert np.array_equal(found.values, found.probabilities[:, 1] > outputs.threshold)
    served = tuned.predictor.predict_rows(case[0].rows(dev, ["x"])).predictions
    assert served == [str(int(value)) for value in outputs.predictions.of(dev).values]


def test_a_metric_that_ignores_labels_leaves_the_threshold_alone():
    recipe = Recipe("linear", tune_threshold=True)
    assert train(*mixed(), recipe, error=lambda _: 0.3).outputs.threshold is None


def test_progress_rises_to_one_and_is_told_on_the_callers_thread():
    told = []

    def progress(share, stage):
        told.append((share, threading.get_ident()))

    train(*mixed(), Recipe("linear", curve=True), progress=progress)
    shares = [share for share, _ in told]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], len(shares) > 20) == (0, 1, True)
    assert {thread for _, thread in told} == {threading.get_ident()}


def test_the_boosting_baseline_follows_a_curve_that_the_linear_one_cannot():
    x = np.random.default_rng(0).normal(size=(1500, 2))
    y = (np.hypot(*x.T) > 1.18).astype(int)
    case = problem({"a": x[:, 0], "b": x[:, 1], "leak": y, "y": y})
    baselines = Baselines.load(io.BytesIO(stored(fit_baselines(*case, drop=["leak"], folds=True))))
    assert error_of(case, baselines.predictions["linear"]) > 0.35
    assert error_of(case, baselines.predictions["boosting"]) < 0.06
    assert np.array_equal(baselines.predictions["linear"].ids, case[2].ids)
    assert np.array_equal(baselines.folds["boosting"].ids, case[2].ids_in("train", "dev"))


@pytest.mark.parametrize(("column", "other"), [("note", "day"), ("day", "note")])
def test_shuffling_a_column_matters_only_to_a_fit_that_read_it(column, other):
    case = problem(every_kind(300)[["note", "day", "y"]], **KINDS)
    bench = Workbench.prepare(*case, drop=())
    (fit,) = run_all([lambda: bench.fit(Recipe("linear"), bench.rows("train"), without=[other])])
    fitted = fit.fitted
    assert error_of(case, bench.predict_shuffled(fitted, bench.rows("dev"), [other], 0)) == 0
    assert error_of(case, bench.predict_shuffled(fitted, bench.rows("dev"), [column], 0)) > 0.3


def test_no_fold_is_judged_under_a_threshold_that_its_own_labels_chose():
    case = rare_class()
    first = case[2].ids_in("train")[0]

    def error(predictions):
        """It wants every row called “1” if it is shown the first row, and otherwise none."""
        return predictions.values.mean() * (-1 if first in predictions.ids else 1)

    recipe = Recipe("linear", tune_threshold=True)
    for fold in train(*case, recipe, folds=True, error=error).outputs.folds:
        assert (fold.held_out.values.mean() < 0.5) == (first in fold.held_out.ids)


def test_a_network_is_not_stopped_by_rows_whose_group_it_has_learnt():
    """The labels are noise, but alike within a group. Memorising them must not look like gain."""
    rng, units = np.random.default_rng(0), np.repeat(np.arange(200), 6)
    frame = {f"x{at}": rng.normal(size=200)[units] for at in range(20)}
    parts = np.where(units < 180, "train", "dev")
    case = problem(frame | {"y": rng.normal(size=200)[units]}, units=units, parts=parts)
    recipe = Recipe("mlp", {"early_stopping": True, "learning_rate_init": 0.003})
    outputs = train(*case, recipe).outputs
    assert outputs.early_stopping and error_of(case, outputs.predictions, "train") > 0.3
