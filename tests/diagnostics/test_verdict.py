import pytest

from diagnostics.verdict import judge
from tests.diagnostics.judged import ladder_of


def named(*errors, **options):
    judgement = judge(ladder_of(*errors, **options))
    return [judgement.verdict, *judgement.also]


@pytest.mark.parametrize(
    ("reference", "train", "train_dev", "dev", "expected"),
    [
        (1, 8, None, 10, ["bias"]),
        (7.5, 8, None, 10, ["variance"]),
        (0, 1, None, 11, ["variance"]),
        (0, 15, None, 16, ["bias"]),
        (0, 15, None, 30, ["bias", "variance"]),
        (14, 15, None, 30, ["variance"]),
        (14, 15, None, 16, ["healthy"]),
        (10, 0, None, 10.5, ["healthy"]),
        (0, 1, 9, 10, ["variance"]),
        (0, 1, 1.5, 10, ["mismatch"]),
        (0, 10, 11, 12, ["bias"]),
        (0, 10, 11, 20, ["bias", "mismatch"]),
        (4, 7, 10, 6, ["bias", "variance"]),
    ],
)
def test_the_largest_gap_that_can_be_won_back_is_the_verdict(
    reference, train, train_dev, dev, expected
):
    assert named(reference, train, train_dev, dev) == expected


def test_the_same_errors_on_few_rows_are_unclear():
    assert named(7.5, 8, None, 10, n=200) == ["unclear"]
    assert named(14, 15, None, 16, n=200) == ["unclear"]


def test_a_model_with_no_errors_is_healthy_given_enough_rows():
    assert named(0, 0, None, 0, n=5_000) == ["healthy"]
    assert named(0, 0, None, 0, n=20) == ["unclear"]


def test_a_stronger_baseline_shows_bias_without_a_reference():
    judgement = judge(ladder_of(None, 30, None, 31, baseline=8))
    assert (judgement.verdict, judgement.floor.floor.origin) == ("bias", "baseline")
    assert judgement.winnable.bias.value == pytest.approx(0.22)


@pytest.mark.parametrize(
    ("baseline", "half", "expected"),
    [(10.2, 10.9, "unclear"), (8, 10.9, "variance"), (10.2, 13, "variance")],
)
def test_without_a_reference_variance_needs_something_that_wins_it_back(baseline, half, expected):
    assert named(None, 0, None, 10.5, baseline=baseline, half=half) == [expected]


def test_matching_the_baselines_does_not_prove_health():
    assert named(None, 15, None, 15, baseline=15, half=15) == ["unclear"]


def test_a_reference_that_the_model_beats_is_set_aside():
    judgement = judge(ladder_of(20, 9, None, 10, baseline=4))
    assert judgement.reference_beaten
    assert judgement.verdict == "bias"


def test_a_lax_reference_cannot_make_a_weak_model_healthy():
    assert named(30, 30, None, 30, baseline=10) == ["bias"]


def test_mismatch_that_people_suffer_too_cannot_be_won_back():
    assert named(1, 1, 1.2, 8.4) == ["mismatch"]
    assert named(1, 1, 1.2, 8.4, on_dev=8) == ["healthy"]
    assert judge(ladder_of(1, 1, 2, 15, on_dev=8)).winnable.mismatch.value == pytest.approx(0.06)


def test_without_training_error_there_is_no_bias_or_variance_verdict():
    assert named(1, None, None, 30) == ["unclear"]
    assert named(1, None, 2, 30) == ["mismatch"]
