import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from diagnostics.errors import Refused
from diagnostics.knobs import MODELS
from diagnostics.predictions import Outputs
from diagnostics.recipe import Recipe
from diagnostics.training import predict_table, run, threads, train
from diagnostics.training.families import boosting, trees
from tests.diagnostics.training.problems import (
    EVERY_CASE,
    KINDS,
    error_of,
    every_kind,
    mixed,
    mixed_frame,
    problem,
    quick,
    reloaded,
    stored,
)


def assert_serves_what_was_scored(table, trained, batches=(1, 7, 1000)):
    predictor, scored = reloaded(trained.predictor), trained.outputs.predictions
    rows, classes = table.rows(scored.ids, trained.outputs.inputs), predictor.target.classes
    labels = [classes[int(value)] for value in scored.values] if classes else list(scored.values)
    for size in batches:
        answers = [predictor.predict_rows(rows[at : at + size]) for at in range(0, len(rows), size)]
        assert [label for answer in answers for label in answer.predictions] == labels
        if classes:
            served = np.concatenate([answer.probabilities for answer in answers])
            assert np.array_equal(served, scored.probabilities)
            assert np.allclose(served.sum(axis=1), 1)


@pytest.mark.parametrize(("model", "task"), EVERY_CASE)
def test_every_model_learns_and_serves_to_the_last_bit_what_it_scored(model, task):
    case = mixed(task)
    trained = train(*case, quick(model))
    guessing = {"binary": 0.5, "multiclass": 0.62, "regression": 1}[task]
    assert error_of(case, trained.outputs.predictions) < guessing / 2
    assert_serves_what_was_scored(case[0], trained)


@pytest.mark.parametrize("model", MODELS)
def test_text_dates_and_images_train_and_serve_together(model):
    case = problem(every_kind(), **KINDS)
    trained = train(*case, quick(model))
    assert error_of(case, trained.outputs.predictions) <= 0.1
    assert_serves_what_was_scored(case[0], trained, batches=(1, 1000))


@pytest.mark.parametrize("column", ["note", "day", "photo"])
def test_an_accent_a_weekday_or_a_colour_is_enough_to_learn_from(column):
    case = problem(every_kind()[[column, "y"]], **KINDS)
    assert error_of(case, train(*case, Recipe("linear")).outputs.predictions) == 0


def test_trees_find_the_one_telling_word_among_thousands():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(1500, size=25)) for _ in range(500)]
    rare = rng.random(500) < 0.06
    frame = {"note": np.char.add(texts, np.where(rare, " prize", "")), "y": rare.astype(int)}
    case = problem(frame, note="text")
    assert error_of(case, train(*case, quick("boosting")).outputs.predictions) == 0


@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ("linear", LogisticRegression()),
        ("knn", KNeighborsClassifier()),
        ("naive_bayes", GaussianNB()),
        ("boosting", HistGradientBoostingClassifier()),
    ],
)
def test_defaults_give_what_a_plain_scikit_learn_pipeline_gives(model, estimator):
    x, y = load_wine(return_X_y=True, as_frame=True)
    table, target, split = problem(x.assign(y=y))
    rows = split.positions("train")
    pipeline = make_pipeline(StandardScaler(), estimator).fit(x.iloc[rows], y.iloc[rows])
    ours = train(table, target, split, Recipe(model)).outputs.predictions
    assert ours.probabilities[rows] == pytest.approx(pipeline.predict_proba(x)[rows], abs=1e-5)


def test_a_quantity_comes_back_in_its_own_units():
    x, y = load_diabetes(return_X_y=True, as_frame=True)
    table, target, split = problem(x.assign(y=y))
    rows = split.positions("train")
    pipeline = make_pipeline(StandardScaler(), Ridge(30)).fit(x.iloc[rows], y.iloc[rows])
    ours = train(table, target, split, Recipe("linear", {"alpha": 30})).outputs.predictions
    assert ours.values == pytest.approx(pipeline.predict(x))


@pytest.mark.parametrize(
    ("model", "params"),
    [
        *(("mlp", {"activation": name}) for name in ("tanh", "logistic", "identity")),
        *(("mlp", {"solver": name}) for name in ("sgd", "lbfgs")),
        ("mlp", {"early_stopping": True}),
        ("knn", {"weights": "distance"}),
        ("kernel", {"kernel": "poly", "degree": 2}),
        ("kernel", {"kernel": "linear", "C": 1e6}),
        ("forest", {"max_features": 500, "bootstrap": False}),
        ("boosting", {"early_stopping": True, "max_features": 0.5}),
    ],
)
@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_other_settings_are_copied_faithfully_too(model, params, task):
    case = mixed(task)
    trained = train(*case, quick(model, params=params))
    assert error_of(case, trained.outputs.predictions) < 0.5


def test_a_run_fails_if_its_predictor_differs_from_the_estimator(monkeypatch):
    monkeypatch.setattr(trees, "LEFT", trees.RIGHT)
    monkeypatch.setattr(trees, "RIGHT", trees.LEFT - 1)
    with pytest.raises(run.Mismatch):
        train(*mixed(), Recipe("tree"))


@pytest.mark.parametrize("model", ["forest", "boosting", "mlp", "kernel"])
def test_the_same_seed_gives_the_same_bytes_on_any_number_of_cores(model, monkeypatch):
    monkeypatch.setattr(boosting, "_ROWS_FOR_THREADS", 0)
    results = []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "cores", lambda count=cores: count)
        monkeypatch.setattr(run, "cores", lambda count=cores: count)
        trained = train(
            *mixed("multiclass"),
            quick(model, params={} if model != "boosting" else {"max_iter": 2}),
        )
        results.append(
            (stored(trained.predictor), stored(replace(trained.outputs, footprint=None)))
        )
    assert results[0] == results[1]


def test_another_seed_gives_another_forest():
    first, second = (train(*mixed(), quick("forest", seed=seed)) for seed in (1, 2))
    assert stored(first.predictor) != stored(second.predictor)


@pytest.mark.parametrize("model", ["linear", "boosting"])
def test_nothing_about_held_out_rows_shapes_the_model(model):
    frame = mixed_frame().assign(note=lambda f: f["job"] + " " + f["y"])
    changed = frame.copy()
    held_out = np.arange(len(frame)) % 5 >= 3
    changed.loc[held_out, ["age", "job", "note", "y"]] = [1e4, "spy", "new words", "stay"]
    first, second = (train(*problem(f, note="text"), quick(model)) for f in (frame, changed))
    before, after = first.outputs.predictions, second.outputs.predictions
    assert np.array_equal(before.probabilities[~held_out], after.probabilities[~held_out])


def test_one_question_can_part_categories_that_are_not_next_to_each_other():
    letters = np.resize(list("abcdefg"), 700)
    case = problem({"letter": letters, "y": np.isin(letters, list("adf")).astype(int)})
    assert error_of(case, train(*case, Recipe("tree", {"max_depth": 1})).outputs.predictions) == 0


@pytest.mark.parametrize("model", ["boosting", "mlp"])
def test_loss_is_recorded_for_each_iteration_and_falls(model):
    losses = train(*mixed(), quick(model, params={"max_iter": 12})).outputs.losses
    assert len(losses) == 12
    assert losses[-1] < losses[0] / 1.5


def test_a_boosters_last_loss_is_half_its_squared_error():
    case = mixed("regression")
    outputs = train(*case, quick("boosting")).outputs
    actual = case[0].frame["y"].iloc[case[2].positions("train")]
    misses = actual - outputs.predictions.of(case[2].ids_in("train")).values
    assert outputs.losses[-1] == pytest.approx((misses**2).mean() / 2)


def test_running_out_of_iterations_is_a_note_and_not_a_warning(recwarn):
    outputs = train(*mixed(), Recipe("linear", {"max_iter": 1})).outputs
    assert not outputs.converged
    assert "ran out of iterations" in outputs.notes[-1]
    assert not recwarn.list


def test_a_network_that_blows_up_is_refused_with_advice():
    recipe = Recipe("mlp", {"solver": "sgd", "learning_rate_init": 10})
    with pytest.raises(Refused, match="lower learning rate"):
        train(*mixed("regression"), recipe)


def test_a_kernel_that_rounding_decides_is_refused_with_advice():
    with pytest.raises(Refused, match="lower C"):
        train(*mixed(), Recipe("kernel", {"kernel": "poly", "gamma": 1e6}))


def test_outputs_survive_storage():
    outputs = train(*mixed(), Recipe("linear", curve=True), folds=True).outputs
    back = Outputs.load(io.BytesIO(stored(outputs)))
    assert stored(back) == stored(outputs)
    assert np.array_equal(back.curve[3].seen.probabilities, outputs.curve[3].seen.probabilities)


def test_the_footprint_is_that_of_the_stored_predictor():
    small, large = (train(*mixed(), Recipe("forest", {"n_estimators": n})) for n in (2, 40))
    assert large.outputs.footprint.size_bytes == len(stored(large.predictor))
    assert large.outputs.footprint.memory_bytes > 5 * small.outputs.footprint.memory_bytes
    assert small.outputs.footprint.latency_ms > 0


def test_a_stored_predictor_rescores_a_table_with_other_rows_and_categories():
    trained, frame = train(*mixed(), quick("forest")), mixed_frame()
    frame.loc[:99, "job"] = "actor"
    table = problem(frame[frame.columns[::-1]], member="boolean")[0]
    again = predict_table(reloaded(trained.predictor), table).predictions
    assert np.array_equal(
        again.probabilities[100:], trained.outputs.predictions.probabilities[100:]
    )


def test_rescoring_refuses_a_column_that_has_changed_its_type():
    table = problem(mixed_frame().assign(age="old"))[0]
    with pytest.raises(Refused, match="“age” as number"):
        predict_table(train(*mixed(), Recipe("linear")).predictor, table)
