import numpy as np
import pytest

from diagnostics import Refused, forecast
from diagnostics.curves import read_curve
from diagnostics.forecasting import rows_needed
from diagnostics.goal import Metric
from diagnostics.report import CurvePoint

SIZES = 100 * 2 ** np.arange(7)


def law(n):
    return 0.05 + 4 / np.sqrt(n)


def curve_of(train, dev, reference=None):
    rungs = zip(SIZES.tolist(), *np.broadcast_arrays(train, dev, SIZES)[:2], strict=True)
    points = [CurvePoint(size, own, new, own, own, new, new) for size, own, new in rungs]
    return read_curve(Metric("accuracy"), points, reference)


def test_a_power_law_is_carried_on():
    value, low, high = forecast(SIZES, law(SIZES), at=64_000)
    assert value == pytest.approx(law(64_000), abs=0.002)
    assert 0 <= low < law(64_000) < high


def test_the_band_widens_with_distance_and_with_noise():
    def width(errors, at):
        return np.ptp(forecast(SIZES, errors, at)[1:])

    assert width(law(SIZES), 13_000) < width(law(SIZES), 64_000)
    assert width(law(SIZES), 13_000) < width(law(SIZES) + 0.02 * (-1) ** np.arange(7), 13_000)


def test_order_and_units_do_not_matter():
    expected = np.array(forecast(SIZES, law(SIZES), 30_000)) * 1e6
    assert forecast(list(SIZES[::-1]), list(law(SIZES)[::-1] * 1e6), 30_000) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("sizes", "errors", "at", "field"),
    [
        ([1, 2], [0.2, 0.1], 9, "sizes"),
        ([0, 1, 2], [0.3, 0.2, 0.1], 9, "sizes"),
        ([1, 2, 3], [0.2, 0.1], 9, "errors"),
        ([1, 2, 3], [0.3, np.nan, 0.1], 9, "errors"),
        ([1, 2, 3], [0.3, 0.2, 0.1], -1, "at"),
    ],
)
def test_a_curve_that_cannot_be_forecast_is_refused(sizes, errors, at, field):
    with pytest.raises(Refused) as refusal:
        forecast(sizes, errors, at)
    assert refusal.value.field == field


def test_rows_needed_inverts_the_law_and_knows_its_floor():
    assert rows_needed(SIZES, law(SIZES), law(40_000)) == pytest.approx(40_000, rel=0.2)
    assert rows_needed(SIZES, law(SIZES), 0.04) is None


def test_curves_that_have_met_promise_nothing_from_more_data():
    curve = curve_of(0.099, law(SIZES), reference=0.02)
    assert "have met" in curve.reading
    assert "not reach" in curve.reading
    assert min(it.dev for it in curve.forecast) >= 0.099


def test_curves_that_fall_together_still_gain_from_more_data():
    assert "both falling" in curve_of(law(SIZES) - 0.002, law(SIZES)).reading


def test_a_falling_curve_says_how_many_rows_it_would_take():
    curve = curve_of(0.0, law(SIZES), reference=0.063)
    assert [it.size for it in curve.forecast] == [12_800, 25_600, 64_000]
    assert "still falling" in curve.reading
    assert curve.rows_needed == pytest.approx(40_000, rel=0.2)


def test_only_a_steady_flat_curve_rules_out_more_rows():
    assert "will not reach" in curve_of(0.0, 0.54).reading
    uneven = curve_of(0.0, 0.54 - 0.04 * (np.arange(7) % 2))
    assert "cannot say whether" in uneven.reading
    assert uneven.target is None
