import numpy as np
import pandas as pd
import pytest

from diagnostics.errors import Refused
from diagnostics.goal import Metric
from diagnostics.metrics.rows import Rows, deal_lumps
from diagnostics.reading import read_frame
from diagnostics.slices.condition import Condition
from diagnostics.slices.matching import rows_meeting
from diagnostics.slices.weak import weak_slices

N = 1200


def frame_of(rng, n=N):
    return pd.DataFrame(
        {
            "city": rng.choice(["Oslo", "Lima", "Pune", "Kobe"], n),
            "plan": rng.choice(["free", "paid"], n),
            "age": rng.integers(18, 80, n),
            "spend": rng.normal(50, 10, n).round(2),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 360, n), "D"),
        }
    )


def slices_of(table, misses, *, metric="accuracy", units=None):
    n = len(misses)
    units = np.arange(n) if units is None else units
    classes = ("no", "yes") if misses.dtype == bool else ()
    rest = (None, np.ones(n), np.zeros(n, np.intp), units, deal_lumps(units))
    rows = Rows(classes, np.zeros(n), np.asarray(misses, float), *rest)
    return weak_slices(table, Metric(metric), rows, table.frame.index.to_numpy(), ())


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_planted_pair_is_named_once_with_its_error_and_ceiling(rng):
    frame = frame_of(rng)
    inside = (frame.city == "Lima") & (frame.plan == "free")
    wrong = rng.random(N) < np.where(inside, 0.5, 0.1)
    (found,) = slices_of(read_frame(frame).table, wrong)
    assert found.rule == "city is Lima and plan is free"
    assert found.n == inside.sum()
    assert found.error == pytest.approx(wrong[inside].mean())
    assert found.ceiling == pytest.approx(wrong[~inside].sum() / N)


def test_one_condition_is_not_padded_with_a_second_and_the_worst_comes_first(rng):
    frame = frame_of(rng)
    frame.loc[:59, "spend"] = np.nan
    wrong = rng.random(N) < np.select([frame.spend.isna(), frame.city == "Oslo"], [0.8, 0.35], 0.05)
    rules = [it.rule for it in slices_of(read_frame(frame).table, wrong)]
    assert rules == ["spend is missing", "city is Oslo"]


def test_a_quantity_that_goes_wrong_after_a_date_is_found(rng):
    frame = frame_of(rng)
    misses = rng.normal(size=N) * np.where(frame.joined > "2024-09-27", 5, 1)
    table = read_frame(frame).table
    worst = slices_of(table, misses, metric="rmse")[0]
    inside = rows_meeting(table, table.frame.index.to_numpy(), worst.conditions)
    assert worst.rule.startswith("joined is above 2024-")
    assert worst.error == pytest.approx(np.sqrt(np.mean(misses[inside] ** 2)))
    assert worst.ceiling == pytest.approx(np.sqrt(np.sum(misses[~inside] ** 2) / N))


@pytest.mark.parametrize("kind", ["classes", "heavy tails", "groups"])
def test_errors_that_follow_no_column_seldom_raise_a_slice(rng, kind):
    units = np.arange(N) // 30 if kind == "groups" else np.arange(N)
    table = read_frame(frame_of(rng).iloc[units].reset_index(drop=True)).table
    alarms = 0
    for _ in range(40):
        if kind == "heavy tails":
            alarms += bool(slices_of(table, rng.standard_t(2, N), metric="rmse"))
        else:
            alarms += bool(
                slices_of(table, rng.random(N) < rng.beta(0.5, 3, N)[units], units=units)
            )
    assert alarms <= 2


def test_a_weakness_shared_by_many_groups_is_still_found(rng):
    units = np.arange(N) // 6
    frame = frame_of(rng).iloc[units].reset_index(drop=True)
    wrong = rng.random(N) < np.where(frame.city == "Kobe", 0.5, 0.05)
    assert slices_of(read_frame(frame).table, wrong, units=units)[0].rule == "city is Kobe"


def test_a_pair_is_found_among_a_hundred_columns(rng):
    frame = pd.DataFrame(rng.normal(size=(N, 100))).add_prefix("x")
    wrong = rng.random(N) < np.where((frame.x70 > 0) & (frame.x91 > 0), 0.6, 0.05)
    assert slices_of(read_frame(frame).table, wrong)[0].columns == ("x70", "x91")


@pytest.mark.parametrize(
    ("condition", "says"),
    [
        (Condition("age", "is above", "old"), "not a number"),
        (Condition("joined", "is above", "soon"), "not a date"),
        (Condition("city", "is above", "3"), "does not apply"),
        (Condition("town", "is", "Oslo"), "no column"),
    ],
)
def test_a_condition_that_cannot_be_asked_is_refused(rng, condition, says):
    table = read_frame(frame_of(rng, 50)).table
    with pytest.raises(Refused, match=says):
        rows_meeting(table, table.frame.index.to_numpy(), (condition,))
