import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from diagnostics.recipe import Recipe
from diagnostics.training import train
from diagnostics.training.threads import run_all
from diagnostics.training.workbench import Workbench
from tests.diagnostics.training.problems import mixed_frame, problem


def noisy(task):
    """With noise, no two cuts gain exactly the same, so rounding never has to choose."""
    frame, rng = mixed_frame(task, rows=1500), np.random.default_rng(1)
    return problem(
        frame.assign(y=frame["y"].mask(rng.random(1500) < 0.3, rng.permutation(frame["y"])))
    )


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize(
    "params",
    [
        {"max_iter": 8, "max_leaf_nodes": 10, "l2_regularization": 0.5},
        {"max_iter": 8, "max_leaf_nodes": None, "max_depth": 2, "max_bins": 9},
        {"max_iter": 2, "min_samples_leaf": 500},
        {"max_leaf_nodes": 4, "learning_rate": 0.5, "early_stopping": True, "n_iter_no_change": 3},
    ],
)
def test_a_side_fit_grows_the_trees_that_scikit_learn_grows(task, params):
    bench = Workbench.prepare(*noisy(task), drop=())
    weights = {"class_weight": "balanced"} if task == "binary" else {}
    recipe, rows = Recipe("boosting", params | weights), bench.rows("train")
    ours, theirs = run_all(
        [lambda kept=kept: bench.fit(recipe, rows, kept=kept).fitted for kept in (False, True)]
    )
    assert ours.model.nodes.shape == theirs.model.nodes.shape
    scores = [fit.model.scores(fit.layout, bench.features, rows) for fit in (ours, theirs)]
    # A row set aside for early stopping can fall between two cuts that are equally good.
    assert np.isclose(*scores, atol=1e-5).mean() >= (0.99 if "early_stopping" in params else 1)


def test_binning_beforehand_changes_nothing_for_scikit_learn():
    rng = np.random.default_rng(0)
    x = np.where(rng.random((1001, 2)) < 0.1, np.nan, rng.normal(size=(1001, 2)))
    y = np.nansum(x, axis=1) + rng.normal(size=1001)
    case = problem({"a": x[:, 0], "b": x[:, 1], "y": y}, parts=["train"] * 1000 + ["dev"])
    params = {"max_iter": 10, "max_bins": 64}
    theirs = HistGradientBoostingRegressor(**params).fit(x[:1000], y[:1000]).predict(x)
    ours = train(*case, Recipe("boosting", params)).outputs.predictions.values
    assert ours == pytest.approx(theirs, abs=1e-5)


def test_a_nearly_empty_column_of_a_large_table_is_learnt_from():
    """scikit-learn bins a sample of 200,000 rows, which misses some of these lone values."""
    rows = 200_002
    frame = {f"x{at}": np.where(np.arange(rows) == at, -3.0, np.nan) for at in range(8)}
    frame["some"] = np.where(np.arange(rows) % 20_000 == 99, -3.0, np.nan)
    frame["y"] = np.nan_to_num(frame["some"])
    case = problem(frame, task="regression", parts=["train"] * (rows - 1) + ["dev"])
    params = {"max_iter": 1, "learning_rate": 1.0, "min_samples_leaf": 5, "early_stopping": False}
    said = train(*case, Recipe("boosting", params)).outputs.predictions.values
    assert np.allclose(said, frame["y"], atol=1e-5)
