import numpy as np
import pandas as pd
import pytest

from diagnostics.finding import DropColumns, MarkMissing, UseMetric
from tests.diagnostics.planting import findings_of, noisy, prices


@pytest.mark.parametrize("code", [-999, -200, -1, 0, 9999])
def test_a_code_far_from_the_measurements_is_a_sentinel(code):
    frame = noisy().assign(pressure=lambda it: (120 + 10 * it.c).round())
    frame.loc[:49, "pressure"] = code
    (found,) = findings_of(frame, "sentinel-value")
    assert found.remedy == MarkMissing(code, ("pressure",))


def test_a_sentinel_in_the_target_is_found_too():
    frame = prices()
    frame.loc[:49, ["a", "y"]] = -99
    assert findings_of(frame, "sentinel-value")[0].columns == ("a", "y")


def test_ordinary_ends_of_a_scale_are_no_sentinels():
    frame = noisy()
    frame = frame.assign(
        age=(80 + 15 * frame.a).round().clip(upper=99),
        balance=(2 * frame.b).round().clip(-1),
        spent=np.where(frame.c > 0, 500 + 20 * frame.c, 0),
        clipped=frame.d.clip(-1, 1),
    )
    assert not findings_of(frame, "sentinel-value")


def test_copies_with_another_label_are_counted():
    frame = noisy(500)
    torn = frame[:30].assign(y=frame.y[:30].map({"yes": "no", "no": "yes"}))
    (found,) = findings_of(pd.concat([frame, torn]), "conflicting-labels", test=0)
    assert "60 of the 530 rows" in found.message
    assert "at least 30" in found.message
    assert not findings_of(pd.concat([frame, frame[:30]]), "conflicting-labels")


def test_a_class_of_one_row_is_named():
    frame = noisy()
    frame.loc[0, "y"] = "maybe"
    assert "“maybe” (1 in train, none in dev)" in findings_of(frame, "rare-class")[0].message


def test_imbalance_says_what_always_guessing_scores():
    (found,) = findings_of(noisy().assign(y=["ill"] * 50 + ["well"] * 950), "imbalance")
    assert "“well” is right 95.0%" in found.message
    assert found.remedy == UseMetric("f1")


def test_a_constant_column_is_named_but_one_that_changes_once_is_not():
    frame = noisy().assign(planet="Earth", flag=0, part=["train"] * 800 + ["dev"] * 200)
    frame.loc[1, "flag"] = 1
    (found,) = findings_of(frame, "constant-column", split_column="part")
    assert found.remedy == DropColumns(("planet",))


def test_identifiers_are_left_out_visibly():
    frame = noisy().assign(order_id=[f"A{n:05}" for n in range(1000)])
    assert findings_of(frame, "identifier-column")[0].columns == ("order_id",)


@pytest.mark.parametrize(("highest", "severity"), [(40_000, "note"), (400, "warning")])
def test_a_high_code_may_be_a_cap_when_other_values_climb_towards_it(highest, severity):
    frame = noisy().assign(gain=lambda it: (it.c.rank(pct=True) * highest).round())
    frame.loc[:49, "gain"] = 99_999
    (found,) = findings_of(frame, "sentinel-value")
    assert (found.severity, "a cap" in found.message) == (severity, severity == "note")
