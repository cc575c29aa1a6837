import msgspec
import numpy as np
import pandas as pd
import pytest

from diagnostics.errors import Refused
from diagnostics.goal import Cost, Goal, Limit, Metric, Reference
from diagnostics.goal_setting import check_goal, propose_goal
from diagnostics.reading import read_frame


def table_of(labels):
    return read_frame(pd.DataFrame({"x": np.arange(len(labels)) % 7 - 3.5, "y": labels})).table


@pytest.mark.parametrize(
    ("labels", "task", "metric"),
    [
        (["cat"] * 60 + ["dog"] * 40, "binary", Metric("accuracy")),
        (["fine"] * 96 + ["fraud"] * 4, "binary", Metric("f1", "fraud", "binary")),
        ([1] * 96 + [0] * 4, "binary", Metric("f1", "0", "binary")),
        ([1, 2, 3] * 30, "multiclass", Metric("accuracy")),
        (["a", "b"] * 50 + ["c"] * 2, "multiclass", Metric("balanced_accuracy")),
        (np.sqrt(np.arange(100)), "regression", Metric("rmse")),
    ],
)
def test_the_proposed_metric_suits_the_column(labels, task, metric):
    goal = propose_goal(table_of(labels), "y")
    assert (goal.target.task, goal.metric) == (task, metric)


def test_the_best_human_level_stands_in_for_bayes_error_unless_another_is_marked():
    levels = tuple(Reference(error) for error in (0.03, 0.01, 0.007, 0.005))
    goal = propose_goal(table_of(["a", "b"] * 9), "y")
    assert Goal(goal.target, goal.metric, levels).bayes_proxy().error == 0.005
    marked = (*levels, Reference(0.02, proxy=True))
    assert Goal(goal.target, goal.metric, marked).bayes_proxy().error == 0.02


def test_a_goal_is_stored_with_its_positive_class():
    table = table_of(["no", "yes"] * 9)
    target = propose_goal(table, "y").target
    goal = check_goal(
        table, Goal(target, Metric("f1"), limits=(Limit("metric", 0.9, Metric("recall")),))
    )
    assert goal.limits[0].title == "Recall of “yes” at least 90.0%"
    assert msgspec.json.decode(msgspec.json.encode(goal), type=Goal) == goal


@pytest.mark.parametrize(
    ("options", "field", "words"),
    [
        ({"metric": "rmse"}, "metric", "does not suit"),
        ({"metric": "acuracy"}, "metric", "not a metric"),
        ({"metric": Metric("f1", "maybe")}, "metric", "not a class"),
        ({"metric": Metric("accuracy", beta=2)}, "metric", "no “beta”"),
        ({"metric": Metric("cost", costs=(Cost("a", "b", -1),))}, "metric", "zero or more"),
        ({"metric": Metric("accuracy", weight="x")}, "metric", "zero or more"),
        ({"reference": 5}, "reference", "0.05"),
        ({"reference": float("nan")}, "reference", "a number"),
        ({"task": "regression"}, "task", "not a number"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(options, field, words):
    with pytest.raises(Refused, match=words) as refusal:
        propose_goal(table_of(["a", "b"] * 9), "y", **options)
    assert refusal.value.field == field
