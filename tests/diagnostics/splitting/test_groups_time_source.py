import numpy as np
import pandas as pd
import pytest

from diagnostics.errors import Refused
from tests.diagnostics.planting import noisy, parts_of, split_of


def visits(rows=1000):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 10, "D")
    return noisy(rows).assign(patient=np.arange(rows) // 20, day=days)


def placed(frame, **plan):
    return frame.assign(part=parts_of(split_of(frame, **plan)))


@pytest.mark.parametrize("plan", [{}, {"time": "day"}, {"source": ("clinic", "north")}])
def test_no_patient_is_on_two_sides(plan):
    frame = visits().assign(clinic=["north"] * 400 + ["south"] * 600)
    frame = placed(frame, group="patient", **plan)
    assert frame.groupby("patient").part.nunique().max() == 1
    assert {"train", "dev", "test"} <= set(frame.part)


def test_a_copy_ties_two_groups_together():
    frame = visits()
    frame.loc[999, [*"abcd", "day"]] = frame.loc[0, [*"abcd", "day"]]
    units = split_of(frame, group="patient").units
    assert units[0] == units[980] != units[20]


def test_a_huge_group_goes_to_train():
    frame = placed(visits().assign(patient=lambda it: it.patient.clip(25)), group="patient")
    assert set(frame.part[frame.patient == 25]) == {"train"}
    assert (frame.part == "dev").sum() == 200


def test_rows_with_no_group_are_not_one_group():
    frame = visits()
    frame.loc[:499, "patient"] = None
    assert placed(frame, group="patient").part[:500].nunique() == 3


def test_groups_that_each_hold_a_whole_class_are_refused():
    frame = noisy(100)
    with pytest.raises(Refused, match="every class needs one in train") as refusal:
        split_of(frame.assign(site=frame.y + " site"), group="site")
    assert refusal.value.field == "group"


def test_a_split_by_time_trains_on_the_past_and_carves_train_dev_from_it():
    frame = placed(visits().sample(frac=1, random_state=0), time="day", dev=0.203)
    days = frame.groupby("part").day
    assert days.max()[["train", "train_dev"]].max() < days.min()[["dev", "test"]].min()
    assert abs(days.mean().dev - days.mean().test) < pd.Timedelta(days=4)


def test_undated_rows_go_to_training():
    frame = visits()
    frame.loc[990:, "day"] = None
    assert set(placed(frame, time="day").part[990:]) <= {"train", "train_dev"}


@pytest.mark.parametrize("when", [["spring", "autumn"] * 50, 2024])
def test_a_time_with_no_order_is_refused(when):
    with pytest.raises(Refused) as refusal:
        split_of(noisy(100).assign(when=when), time="when")
    assert refusal.value.field == "time"


def test_dev_and_test_each_take_a_quarter_of_a_scarce_source():
    frame = noisy(4200).assign(camera=["web"] * 4000 + ["phone"] * 200)
    frame = placed(frame, source=("camera", "phone"))
    counts = pd.crosstab(frame.part, frame.camera)
    assert counts.loc[["dev", "test"]].to_numpy().tolist() == [[50, 0], [50, 0]]
    assert counts.web.train_dev > counts.phone.train_dev


def test_an_unknown_source_is_refused_with_the_known_ones():
    with pytest.raises(Refused, match="“web” and “phone”"):
        split_of(noisy(100).assign(camera=["web", "phone"] * 50), source=("camera", "drone"))
