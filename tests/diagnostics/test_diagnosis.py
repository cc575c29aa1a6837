import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from diagnostics import Refused, diagnose
from diagnostics.diagnosis import ReadingWarning
from tests.examples import customers


def test_text_labels_and_zero_one_labels_score_alike():
    words = customers()
    numbers = words.assign(left=(words["left"] == "yes").astype(int))
    first, second = (diagnose(it, "left", "linear", metric="f1") for it in (words, numbers))
    assert first.errors == second.errors


def test_other_test_labels_give_the_same_report():
    frame = customers().assign(part=["train", "train", "dev", "test"] * 100)
    changed = frame.assign(left=frame["left"].where(frame["part"] != "test", "yes"))
    first, second = (diagnose(it, "left", "tree", split_column="part") for it in (frame, changed))
    assert first == second


def test_a_curve_ends_at_the_runs_own_errors_and_looks_ahead():
    report = diagnose(customers(), "left", "tree", curve=True)
    last = report.curve.points[-1]
    assert (last.size, last.dev) == (report.errors.train.n, pytest.approx(report.errors.dev.value))
    assert [it.size / last.size for it in report.curve.forecast] == [2, 4, 10]
    assert all(it.low <= it.dev <= it.high for it in report.curve.forecast)


def test_a_dropped_column_sets_no_floor_for_the_model_that_cannot_read_it():
    rng = np.random.default_rng(0)
    x, later = rng.normal(size=(2, 1500))
    frame = pd.DataFrame({"x": x, "later": later, "y": x + later + rng.normal(size=1500)})
    assert diagnose(frame, "y", "linear", drop="later").verdict == "unclear"


def test_inputs_that_cannot_tell_rows_apart_suggest_a_bug():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.choice(["a", "b"], 600), "y": rng.normal(size=600)})
    codes = {finding.code for finding in diagnose(frame, "y", "tree").findings}
    assert {"suspect-a-bug", "no-better-than-baseline"} <= codes
    assert "suspect-a-bug" not in {
        it.code for it in diagnose(customers(), "left", "linear").findings
    }


def test_an_open_question_about_the_file_reaches_the_caller():
    days = [f"{1 + row % 12:02}/{1 + row % 7:02}/2024" for row in range(400)]
    with pytest.warns(ReadingWarning, match="joined"):
        diagnose(customers().assign(joined=days), "left", "linear")


@pytest.mark.parametrize(
    "option",
    [
        {"data": [1, 2]},
        {"target": "lft"},
        {"target": ["left", "plan"]},
        {"model": "xgboost"},
        {"params": {"depth": 3}},
        {"params": "max_depth=3"},
        {"task": "classification"},
        {"metric": "rmse"},
        {"reference": "5%"},
        {"drop": ["nope"]},
        {"split_column": "nope"},
        {"group": "nope"},
        {"time": "nope"},
        {"source": "plan"},
        {"features": "pretrained"},
        {"features": "pixels"},
        {"seed": -1},
        {"seed": 0.5},
    ],
    ids=str,
)
def test_a_bad_option_is_refused_by_name(option):
    with pytest.raises(Refused) as refusal:
        diagnose(**{"data": customers(), "target": "left", **option})
    assert [refusal.value.field] == list(option)


def test_scoring_stored_predictions_does_not_import_scikit_learn():
    modules = ("evaluation", "comparison", "holdout", "ranking", "thresholds")
    script = "".join(f"import diagnostics.{name}\n" for name in modules)
    script += "import sys; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
