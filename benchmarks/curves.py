"""A whole run with its learning curve, against scikit-learn's `learning_curve` alone.

Both get the same sizes, three repeats, the same dev rows and the same settings. scikit-learn gets
the usual pipeline, with one-hot categories, and whichever `n_jobs` suits it best.
"""

import statistics
import warnings
from functools import partial

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import real_file, show, side_by_side
from diagnostics.predictor import warm_up
from diagnostics.reading import read_file
from diagnostics.recipe import Recipe
from diagnostics.split import Split, SplitPlan
from diagnostics.splitting import make_split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.training import train
from diagnostics.training.side_fits import REPEATS
from diagnostics.training.subsets import curve_sizes
from diagnostics.training.threads import cores
from diagnostics.training.workbench import EARLY_STOPPING_ROWS
from diagnostics.truth import describe_target, truth

TABLES = {"adult.data": "column_15", "housing.csv": "median_house_value"}
ESTIMATORS = {
    "linear": (LogisticRegression, Ridge),
    "boosting": (HistGradientBoostingClassifier, HistGradientBoostingRegressor),
    "forest": (RandomForestClassifier, RandomForestRegressor),
}
# A forest's time is in proportion to its trees, on both sides. Fewer keep the benchmark short.
PARAMS = {"forest": {"n_estimators": 20}}


def main() -> None:
    warm_up()
    lines, ratios = [], []
    for name, column in TABLES.items():
        table = read_file(real_file(f"tables/{name}")).table
        target = describe_target(table, column)
        data = table, target, make_split(table, target, SplitPlan())
        jobs = sorted({1, cores()})
        for model in ESTIMATORS:
            ours = partial(train, *data, Recipe(model, PARAMS.get(model, {}), curve=True))
            rivals = [partial(their_curve, *data, model, n_jobs) for n_jobs in jobs]
            our_time, *their_times = side_by_side(ours, *rivals)
            best, n_jobs = min(zip(their_times, jobs, strict=True))
            ratios.append(best / our_time)
            lines.append([name, model, our_time, best, n_jobs, ratios[-1]])
    lines.append(["geometric mean", "", "", "", "", statistics.geometric_mean(ratios)])
    heads = ["table", "model", "ours, s", "scikit-learn, s", "its n_jobs", "times as fast"]
    show("Learning curves (target: 2.5 times in geometric mean, none below 1)", heads, lines)
    print("At the full size the three repeats have the same rows. We fit them once.")


def their_curve(table: Table, target: Target, split: Split, model: str, n_jobs: int) -> None:
    inputs = [column for column in table.columns if column.name != target.column]
    numbers = [column.name for column in inputs if column.type == "number"]
    categories = [column.name for column in inputs if column.type in ("category", "boolean")]
    rows = split.positions("train")
    estimator = ESTIMATORS[model][target.task == "regression"](random_state=0)
    estimator.set_params(**PARAMS.get(model, {}))
    if model == "boosting":
        estimator.set_params(early_stopping=len(rows) > EARLY_STOPPING_ROWS)
    scaling = make_pipeline(SimpleImputer(), StandardScaler())
    encoding = make_column_transformer(
        (scaling if model == "linear" else "passthrough", numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=model == "linear"), categories),
    )
    rng = np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore"):
        learning_curve(
            make_pipeline(encoding, estimator),
            table.frame[numbers + categories],
            truth(table, target),
            train_sizes=curve_sizes(len(rows)),
            cv=[(rng.permutation(rows), split.positions("dev")) for _ in range(REPEATS)],
            n_jobs=n_jobs,
            error_score="raise",
        )
