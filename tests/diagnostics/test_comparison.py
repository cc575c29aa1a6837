import numpy as np
import pytest
from scipy.stats import binomtest

from diagnostics.comparison import compare_runs, judge_treatment, mcnemar
from diagnostics.goal import Metric
from tests.diagnostics.judged import Sitting

SITTING = Sitting.of(train=2000, dev=1000)


def compare(first, second, sitting=SITTING):
    runs = (sitting.run(dev=first), sitting.run(dev=second))
    return compare_runs(sitting.table, sitting.goal, sitting.split, *runs)


def test_mcnemar_is_exact():
    assert mcnemar(25, 15) == pytest.approx(0.15386, abs=1e-5)
    assert mcnemar(11, 1) == pytest.approx(0.00634766, abs=1e-8)
    assert mcnemar(4900, 5100) == pytest.approx(binomtest(4900, 10_000).pvalue)
    assert mcnemar(0, 0) == 1


def test_a_clear_gain_names_the_rows_fixed_and_broken():
    comparison = compare(slice(0, 100), slice(11, 101))
    assert (comparison.outcome, comparison.test) == ("better", "McNemar")
    assert comparison.sentence.startswith("Better by 1.0 points (0.")
    assert (comparison.fixed, comparison.broken) == (tuple(range(2000, 2011)), (2100,))
    assert compare(slice(11, 101), slice(0, 100)).sentence.startswith("Worse by 1.0 points (0.")


def test_the_same_gain_among_more_changes_could_be_luck():
    assert compare(slice(0, 100), slice(25, 115)).outcome == "cannot tell"


def test_three_fixed_rows_prove_nothing_under_any_metric():
    assert compare(100, 97).outcome == "cannot tell"
    by_f1 = compare(100, 97, SITTING.aiming(metric=Metric("f1", "yes", "binary")))
    assert (by_f1.outcome, by_f1.test) == ("cannot tell", "paired bootstrap")


def test_a_run_does_not_differ_from_itself():
    assert compare(100, 100).sentence.startswith("No difference")


def test_changes_within_one_group_are_one_piece_of_evidence():
    sitting = Sitting.of(train=2000, dev=1000)
    object.__setattr__(sitting.split, "units", np.arange(3000) // 20)
    assert compare(100, 80, sitting).outcome == "cannot tell"
    assert compare(100, 80).outcome == "better"


@pytest.mark.parametrize(
    ("gap", "train", "dev", "outcome", "moved"),
    [
        ("bias", 100, 200, "worked", "Training error fell by 5.0 points"),
        ("variance", 400, 300, "traded", "narrowed by 10"),
        ("variance", 0, 400, "backfired", "widened by 20"),
        ("bias", 199, 300, "cannot tell", "did not clearly move"),
    ],
)
def test_a_treatment_is_judged_by_its_gap_and_by_dev(gap, train, dev, outcome, moved):
    runs = SITTING.run(train=200, dev=300), SITTING.run(train=train, dev=dev)
    treatment = judge_treatment(SITTING.table, SITTING.goal, SITTING.split, *runs, gap)
    assert treatment.outcome == outcome
    assert moved in treatment.sentence
