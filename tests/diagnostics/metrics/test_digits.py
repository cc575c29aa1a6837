import pytest

from diagnostics.estimate import Estimate
from diagnostics.metrics.digits import format_error, format_gap, format_score, format_step


@pytest.mark.parametrize(
    ("metric", "error", "text"),
    [
        ("accuracy", Estimate(0.08031, 0.0712, 0.0904), "8.0% (7.1% to 9.0%)"),
        ("accuracy", Estimate(0.16854, 0.1207, 0.2304), "17% (12% to 23%)"),
        ("accuracy", Estimate(0.00123, 0.00103, 0.00146), "0.123% (0.103% to 0.146%)"),
        ("accuracy", Estimate(0.01, 0.01, 0.01), "1.0%"),
        ("rmse", Estimate(45912.3, 43811.0, 48605.9), "45,900 (43,800 to 48,600)"),
        ("rmse", 0.0004321, "0.000432"),
    ],
)
def test_only_the_digits_that_the_interval_supports_are_shown(metric, error, text):
    assert format_error(metric, error, interval=True) == text


def test_a_score_is_its_error_turned_round():
    assert (
        format_score("f1", Estimate(0.08, 0.07, 0.095), interval=True) == "92.0% (90.5% to 93.0%)"
    )
    assert format_score("rmse", 2.5) == "2.50"


def test_a_gap_is_in_points_and_never_minus_zero():
    assert (
        format_gap("f1", Estimate(0.012, 0.003, 0.021), interval=True) == "1.2 points (0.3 to 2.1)"
    )
    assert format_gap("f1", Estimate(-0.0001, -0.01, 0.01)) == "0.0 points"


@pytest.mark.parametrize(
    ("after", "before", "shown"),
    [
        (0.174, 0.156, ("17.4%", "15.6%", "1.8 points (−3 to 7)")),
        (0.171, 0.152, ("17%", "15%", "2 points (−3 to 7)")),
    ],
)
def test_two_errors_and_their_gap_add_up_as_shown(after, before, shown):
    estimates = (Estimate(it, it - 0.05, it + 0.05) for it in (after, before, after - before))
    assert format_step("accuracy", *estimates) == shown
