# /// script
# requires-python = ">=3.11"
# dependencies = ["pandas", "scikit-learn", "skore"]
# ///
"""skore's report on a booster, with its metrics and all its checks.

uv run skore_report.py TABLE TARGET HELD_OUT_SHARE

Its last line is the seconds that it took after its imports.
"""

import sys
import time

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from skore import evaluate  # type: ignore[import-not-found]

began = time.perf_counter()
path, target, share = sys.argv[1:]
headless = target.startswith("column_")
frame = pd.read_csv(path, header=None if headless else 0, skipinitialspace=True, na_values="?")
if headless:
    frame.columns = pd.Index([f"column_{place + 1}" for place in range(frame.shape[1])])
labels = frame.pop(target)
inputs = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number").columns, "category"))
is_quantity = pd.api.types.is_numeric_dtype(labels)
booster = HistGradientBoostingRegressor if is_quantity else HistGradientBoostingClassifier
report = evaluate(booster(random_state=0), inputs, labels, splitter=float(share))
print(report.metrics.summarize().frame())
print(report.checks.summarize().frame())
print(time.perf_counter() - began)
