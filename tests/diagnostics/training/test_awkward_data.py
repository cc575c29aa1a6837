import numpy as np
import pytest

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.knobs import MODELS
from diagnostics.recipe import Recipe
from diagnostics.split import SplitPlan
from diagnostics.training import fit_baselines, train
from tests.diagnostics.training.problems import error_of, mixed, mixed_frame, problem, quick

rng = np.random.default_rng(0)


@pytest.mark.parametrize("model", MODELS)
def test_classes_of_one_row_or_none_keep_their_probability_columns(model):
    frame = mixed_frame(rows=100)
    frame.loc[0, "y"], frame.loc[3, "y"] = "alone", "absent"
    params = {"early_stopping": True} if model in ("boosting", "mlp") else {}
    outputs = train(*problem(frame), quick(model, params=params), folds=True).outputs
    assert outputs.classes == ("absent", "alone", "leave", "stay")
    assert not outputs.predictions.probabilities[:, 0].any()
    assert any("never predict" in note and "“absent”" in note for note in outputs.notes)
    assert all(fit.held_out.probabilities.shape[1] == 4 for fit in outputs.folds)


@pytest.mark.parametrize("model", MODELS)
def test_five_rows_are_enough_to_run_everything(model):
    case = problem({"x": [1, 2, 3, 4, 5], "y": list("ababa")})
    params = {"early_stopping": True} if model in ("boosting", "mlp") else {}
    outputs = train(*case, quick(model, curve=True, params=params), folds=True).outputs
    assert np.isfinite(outputs.predictions.probabilities).all()
    assert outputs.curve[-1].size == 3


def test_training_rows_of_one_class_always_predict_it():
    case = problem({"x": [1, 2, 3, 4, 5], "y": list("bbbaa")})
    predictions = train(*case, Recipe("boosting")).outputs.predictions
    assert predictions.probabilities.tolist() == [[0, 1]] * 5


@pytest.mark.parametrize("model", MODELS)
def test_huge_tiny_and_nearly_empty_columns_do_no_harm(model):
    x = rng.normal(size=200)
    frame = {
        "huge": x * 1e300,
        "wild": np.r_[1e-320, 0, 1.7e308, -1.7e308, 1.7e308, np.zeros(195)],
        "once": np.r_[5, np.full(199, np.nan)],
        "y": (x > 0).astype(int),
    }
    case = problem(frame)
    outputs = train(*case, quick(model)).outputs
    assert np.isfinite(outputs.predictions.probabilities).all()
    assert model == "naive_bayes" or error_of(case, outputs.predictions) < 0.15


@pytest.mark.parametrize("values", [1.7e12 + np.arange(100), 1e-15 * np.arange(100)])
def test_a_tree_tells_apart_values_that_float32_would_merge(values):
    case = problem({"x": values, "y": (np.arange(100) > 41).astype(int)})
    assert error_of(case, train(*case, Recipe("tree")).outputs.predictions, "train") == 0


@pytest.mark.parametrize("unit", [1e-30, 1e60])
@pytest.mark.parametrize("model", ["tree", "boosting", "mlp"])
def test_the_targets_unit_does_not_matter(model, unit):
    case = problem(mixed_frame("regression").assign(y=lambda f: f["y"] * unit), task="regression")
    assert error_of(case, train(*case, quick(model)).outputs.predictions) < 0.3


@pytest.mark.parametrize("model", ["linear", "tree", "boosting", "naive_bayes"])
def test_a_gap_can_be_the_signal(model):
    gap = rng.random(200) < 0.4
    case = problem({"x": np.where(gap, np.nan, 1.0), "y": gap.astype(int)})
    assert error_of(case, train(*case, quick(model)).outputs.predictions) == 0


def test_thousands_of_categories_are_cut_down_with_a_note():
    frame = mixed_frame(rows=3000).assign(code=[f"c{n}" for n in rng.integers(5000, size=3000)])
    case = problem(frame)
    outputs = train(*case, quick("boosting")).outputs
    assert "1,000 commonest" in outputs.notes[0]
    assert error_of(case, outputs.predictions) < 0.08


def test_columns_that_are_not_read_are_named_with_the_reason():
    frame = mixed_frame().assign(
        key=[f"k{n}" for n in range(400)], blank=np.nan, ward=np.arange(400)
    )
    trained = train(
        *problem(frame, key="id", plan=SplitPlan(group="ward")), Recipe(drop=("hours",))
    )
    assert trained.outputs.inputs == ("age", "job", "member")
    assert [column.name for column in trained.predictor.inputs] == ["age", "job", "member"]
    notes = " ".join(trained.outputs.notes)
    for said in ("choice: “hours”", "new row: “key”", "training row: “blank”", "by it: “ward”"):
        assert said in notes


@pytest.mark.parametrize(
    ("frame", "drop", "message"),
    [
        ({"x": [1] * 5, "y": list("ababa")}, (), "No column is left.*“x”"),
        ({"x": range(5), "y": list("ababa")}, ("x",), "No column is left"),
        ({"x": range(5), "y": list("ababa")}, ("z",), "no column “z”"),
        ({"x": range(5), "y": [1e200, 0.5, 2, 3, 4]}, (), "too large"),
        ({"x": range(5), "y": [None, None, "a", "b", "a"]}, (), "two labelled rows"),
    ],
)
def test_what_cannot_be_learnt_is_refused_with_the_cause(frame, drop, message):
    with pytest.raises(Refused, match=message):
        train(*problem(frame), Recipe(drop=drop))
    with pytest.raises(Refused, match=message):
        fit_baselines(*problem(frame), drop=drop)


def test_nearest_neighbours_refuses_a_table_that_would_take_hours(monkeypatch):
    monkeypatch.setattr(limits, "NEIGHBOUR_ROWS", 100)
    with pytest.raises(Refused, match="limited to 100 training rows; here are 240"):
        train(*mixed(), Recipe("knn"))
