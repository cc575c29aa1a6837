import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from diagnostics.errors import Refused
from diagnostics.evaluation import error_on
from diagnostics.finding import DropColumns, Finding, UseMetric
from diagnostics.goal import Limit, Metric, Pinned, Reference
from diagnostics.holdout import judge_test
from diagnostics.predictions import Footprint, Predictions, SideFit
from diagnostics.recipe import Recipe
from diagnostics.report import Report
from tests.diagnostics.judged import Sitting


@pytest.fixture
def sitting():
    return Sitting.of(reference=0.01, train=5000, dev=2000, test=2000)


def codes(report):
    return [finding.code for finding in report.findings]


def test_the_summary_gives_the_fault_with_its_numbers(sitting):
    report = sitting.report(sitting.run(train=400, dev=200))
    assert report.summary.headline == "Your model underfits."
    assert report.summary.sentence.startswith(
        "It gets 8.0% of its own training rows wrong, against 1.0% for people"
    )
    assert (report.gaps.bias.value, report.gaps.variance.value) == pytest.approx((0.07, 0.02))
    assert report.stages[0].status == "failed"
    assert report.confusion.counts == ((900, 100), (100, 900))
    assert [row.recall.value for row in report.classes] == [0.9, 0.9]


def test_the_report_is_the_same_whatever_the_test_labels(sitting):
    outputs = sitting.run(train=400, dev=200)
    report = sitting.report(outputs)
    sitting.table.frame.loc[sitting.split.ids_in("test"), "label"] = "yes"
    assert sitting.report(outputs) == report


def test_a_report_survives_strict_json(sitting):
    outputs = replace(sitting.run(train=400, dev=200), losses=(0.5, float("nan")))
    report = sitting.report(outputs, Recipe("mlp", {"hidden_layer_sizes": (2, 2)}))
    assert Report.from_dict(json.loads(json.dumps(report.as_dict(), allow_nan=False))) == report
    with pytest.raises(Refused, match="format 99"):
        Report.from_dict({**report.as_dict(), "format": 99})


def test_classes_are_matched_by_name_not_by_position(sitting):
    sitting, outputs = sitting.aiming(metric=Metric("log_loss")), sitting.run(train=400, dev=200)
    said = outputs.predictions
    flipped = Predictions(said.ids, 1 - said.values, said.probabilities[:, ::-1])
    reordered = replace(outputs, classes=("yes", "no"), predictions=flipped)
    assert sitting.report(reordered).errors == sitting.report(outputs).errors


def test_an_undefined_metric_is_said_and_not_scored_as_zero(sitting):
    never_yes = sitting.run(dev=slice(1, None, 2))
    report = sitting.aiming(metric=Metric("precision", "yes", "binary")).report(never_yes)
    assert (report.errors.dev, report.gaps.variance, report.verdict) == (None, None, "unclear")
    assert "undefined on dev, because no row is predicted to be “yes”" in report.notes[0]


def test_a_run_that_predicts_only_dev_is_scored_but_not_diagnosed(sitting):
    outputs = sitting.run(dev=200)
    only_dev = replace(outputs, predictions=outputs.predictions.of(sitting.split.ids_in("dev")))
    report = sitting.report(only_dev)
    assert (report.errors.dev.value, report.errors.train, report.verdict) == (0.1, None, "unclear")


def test_dev_does_not_stand_in_for_a_train_dev_part_that_has_no_error():
    sitting = Sitting.of(reference=0.01, train=5000, train_dev=500, dev=2000)
    outputs = sitting.run(train=50, dev=600)
    said = outputs.predictions.of(sitting.split.ids_in("train", "dev"))
    report = sitting.report(replace(outputs, predictions=said))
    assert (report.errors.train.value, report.gaps.variance) == (0.01, None)
    assert report.verdict == "unclear"


def test_baselines_are_listed_with_the_runs_lead(sitting):
    sitting = sitting.aiming(pinned=(Pinned("Old rules", 0.25),))
    report = sitting.report(sitting.run(dev=200), linear=sitting.run(dev=300))
    leads = {it.kind: it.lead.value for it in report.baselines}
    assert leads == pytest.approx({"random": 0.4, "majority": 0.4, "linear": 0.05, "pinned": 0.15})
    assert "no-better-than-baseline" not in codes(report)


def test_a_model_at_chance_is_no_better_than_guessing(sitting):
    assert "no-better-than-baseline" in codes(sitting.report(sitting.run(dev=990)))


def test_limits_are_met_broken_or_unmeasured(sitting):
    recall = Limit("metric", 0.9, Metric("recall", "yes", "binary"))
    sitting = sitting.aiming(limits=(recall, Limit("latency", 100), Limit("size", 5)))
    outputs = sitting.run(dev=200)
    assert [it.met for it in sitting.report(outputs).limits] == [True, None, None]
    report = sitting.report(replace(outputs, footprint=Footprint(1500, 2_000_000, 0)))
    assert [(it.title, it.shown) for it in report.broken_limits] == [
        ("Latency at most 100 ms", "1,500 ms")
    ]


def test_findings_lapse_with_their_cause(sitting):
    leak = Finding("target-leak", ("refund",), "…", DropColumns(("refund",)), "fault")
    uneven = Finding("imbalance", ("label",), "…", UseMetric("f1"))
    outputs = sitting.run(train=50, dev=10)
    leaking = sitting.report(outputs, findings=[uneven, leak])
    assert leaking.findings == (leak, uneven)
    assert (sitting.report(outputs).verdict, leaking.verdict) == ("healthy", "unclear")
    assert "do not trust" in leaking.summary.headline
    assert "“refund”" in leaking.advice[0].text
    mended = sitting.aiming(metric=Metric("balanced_accuracy"))
    (left,) = mended.report(outputs, Recipe(drop=("refund",)), [uneven, leak]).findings
    assert (left.code, left.remedy) == ("imbalance", None)


def test_it_says_when_early_stopping_is_on_and_when_people_are_beaten(sitting):
    outputs = replace(sitting.run(dev=20), early_stopping=True)
    notes = " ".join(sitting.aiming(references=(Reference(0.2, "nurses"),)).report(outputs).notes)
    assert "Early stopping" in notes
    assert "beats nurses" in notes


def test_it_says_when_dev_is_easier_than_the_training_mix():
    sitting = Sitting.of(reference=0.04, train=5000, train_dev=2000, dev=2000)
    report = sitting.report(sitting.run(train=350, train_dev=200, dev=120))
    assert any("Dev is easier" in note for note in report.notes)
    assert [it.not_trained.value for it in report.sources] == [0.1, 0.06]


def test_each_source_has_its_own_errors_and_human_level():
    sitting = Sitting.of(train=4000, train_dev=1000, dev=1000)
    origin = np.repeat(["phone", "web", "phone"], [1000, 4000, 1000])
    table = sitting.table
    column = replace(table.columns[0], name="origin")
    sitting.table = type(table)(
        table.frame.assign(origin=pd.Categorical(origin)), (*table.columns, column)
    )
    sitting.split = replace(
        sitting.split, plan=replace(sitting.split.plan, source=("origin", "phone"))
    )
    levels = (Reference(0.01, source="training"), Reference(0.08, source="target"))
    report = sitting.aiming(references=levels).report(sitting.run(train=50, train_dev=20, dev=200))
    rows = [
        (it.name, it.reference, it.trained.value, it.not_trained.value) for it in report.sources
    ]
    assert rows == [("web", 0.01, 0, 0.02), ("phone", 0.08, 0.05, 0.2)]
    assert report.winnable.mismatch.value == pytest.approx(0.11)


def with_folds(outputs, pooled):
    return replace(outputs, folds=(SideFit(0, 0, pooled.predictions, pooled.predictions),))


def test_a_small_dev_set_is_diagnosed_out_of_fold():
    sitting = Sitting.of(reference=0.05, train=500, dev=25)
    outputs = sitting.run(train=10, dev=3)
    assert sitting.report(outputs).verdict == "unclear"
    report = sitting.report(with_folds(outputs, sitting.run(train=70, dev=3)))
    assert (report.verdict, report.out_of_fold.dev.n, report.errors.dev.n) == ("variance", 525, 25)


def test_a_small_dev_set_that_is_clearly_harder_is_not_pooled_away():
    sitting = Sitting.of(reference=0.05, train=2000, dev=60)
    report = sitting.report(
        with_folds(sitting.run(train=100, dev=30), sitting.run(train=100, dev=30))
    )
    assert report.out_of_fold is None
    assert report.verdict != "healthy"


@pytest.mark.parametrize(("wrong", "status"), [(320, "failed"), (210, "unknown"), (150, "passed")])
def test_the_dev_score_is_judged_on_test(sitting, wrong, status):
    outputs = sitting.run(dev=200, test=wrong)
    test = error_on(sitting.table, sitting.goal, sitting.split, outputs, "test")
    judged = judge_test(sitting.report(outputs), test, dev_uses=40)
    assert (test.value, judged.stage.status) == (wrong / 2000, status)
    assert ("After 40 runs" in judged.stage.detail) == (status == "failed")
