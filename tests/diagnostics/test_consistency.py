"""The parts of one report must not contradict each other."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from diagnostics import Refused, diagnose
from diagnostics.columns import Column
from diagnostics.estimate import Estimate
from diagnostics.goal import Reference
from diagnostics.metrics.digits import format_gap
from diagnostics.predictions import SideFit
from diagnostics.split import SplitPlan
from diagnostics.table import Table
from tests.diagnostics.judged import Sitting


def with_curve(sitting, outputs):
    """A flat curve, whose fits are scored on the first half of the training rows only."""
    train, dev = (sitting.split.ids_in(part) for part in ("train", "dev"))
    seen, held_out = (outputs.predictions.of(ids) for ids in (train[: len(train) // 2], dev))
    sizes = [len(train) // share for share in (8, 4, 2, 1)]
    return replace(outputs, curve=tuple(SideFit(size, 0, seen, held_out) for size in sizes))


def test_the_curve_ends_at_the_ladders_training_error():
    sitting = Sitting.of(reference=0.01, train=5000, dev=2000)
    report = sitting.report(with_curve(sitting, sitting.run(train=500, dev=600)))
    assert report.curve.points[-1].train == pytest.approx(0.1)
    assert "train (10.0%)" in report.curve.reading


def test_the_curve_aims_at_the_human_level_on_data_like_dev():
    levels = (Reference(0.01, source="training"), Reference(0.09, source="target"))
    sitting = Sitting.of(train=5000, train_dev=2000, dev=2000).aiming(references=levels)
    report = sitting.report(with_curve(sitting, sitting.run(train=50, train_dev=40, dev=600)))
    assert report.curve.target == pytest.approx(0.1)


def test_a_lucky_dev_set_does_not_overrule_the_folds():
    sitting = Sitting.of(reference=0.1, train=1000, dev=190)
    folds = sitting.run(train=300, dev=57).predictions
    outputs = replace(sitting.run(train=150, dev=28), folds=(SideFit(950, 0, folds, folds),))
    report = sitting.report(with_curve(sitting, outputs))
    assert report.verdict == "variance"
    assert "of rows it has not seen (out of fold)" in report.summary.sentence
    assert "cannot say what more rows would buy" in report.curve.reading
    assert not any("Do not count on more rows" in it.text for it in report.advice)


def test_a_stage_says_why_its_gap_is_smaller_than_the_ladders():
    sitting = Sitting.of(reference=0.1, train=5000, dev=2000)
    bias, variance, *_ = sitting.report(sitting.run(train=0, dev=600)).stages
    assert bias.detail == "There is no avoidable bias to win back."
    assert variance.detail.startswith("Variance is 30.0 points, of which 20.0 points")


def test_each_source_has_its_own_level_and_errors():
    levels = (Reference(0.01, source="training"), Reference(0.08, source="target"))
    sitting = Sitting.of(train=1000, train_dev=400, dev=400, test=400).aiming(references=levels)
    # The phone's rows are the last 200 of train, and all of dev and test.
    ids = sitting.split.ids
    where = pd.Categorical(np.where((ids >= 1400) | ((ids >= 800) & (ids < 1000)), "phone", "web"))
    columns = (*sitting.table.columns, Column("from", "category", 0, 2))
    sitting.table = Table(sitting.table.frame.assign(**{"from": where}), columns)
    sitting.split = replace(sitting.split, plan=SplitPlan(source=("from", "phone")))
    report = sitting.report(sitting.run(train=slice(784, 820), train_dev=20, dev=80, test=400))
    web, phone = ((it.reference, it.trained.value, it.not_trained.value) for it in report.sources)
    assert [(it.name, it.is_target) for it in report.sources] == [("web", False), ("phone", True)]
    assert web == pytest.approx((0.01, 16 / 800, 20 / 400))
    assert phone == pytest.approx((0.08, 20 / 200, 80 / 400))


def test_one_point_is_singular():
    assert format_gap("accuracy", Estimate(0.01, -0.04, 0.06)) == "1 point"


def test_a_column_that_names_each_row_is_no_target():
    frame = pd.DataFrame({"id": [f"P{n:04}" for n in range(200)], "x": np.arange(200) % 7})
    with pytest.raises(Refused, match="names each row"):
        diagnose(frame, "id")
