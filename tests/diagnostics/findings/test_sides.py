"""Findings about how the parts relate: overlap, entities, time and shifts."""

import numpy as np
import pandas as pd
import pytest

from diagnostics.finding import SplitAgain, SplitByGroup, SplitByTime
from diagnostics.findings import check_data
from diagnostics.reading import read_frame
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.truth import describe_target
from tests.diagnostics.planting import album, findings_of, noisy, photo, prices, with_parts


def test_copies_across_a_given_split_are_counted():
    frame = with_parts(noisy())
    frame = pd.concat([frame, frame[frame.part == "train"][:20].assign(part="dev")])
    (found,) = findings_of(frame, "split-overlap", split_column="part")
    assert "20 of 220 dev rows in train" in found.message
    assert found.remedy == SplitAgain()
    assert not findings_of(frame.drop(columns="part"), "split-overlap")


def test_a_resized_image_across_a_given_split_is_overlap():
    pictures = [*map(photo, range(29)), photo(0).resize((50, 50))]
    table = album(pictures, y=["a", "b"] * 15, part=["train"] * 20 + ["dev", "test"] * 5)
    (found,) = findings_of(table, "split-overlap", split_column="part")
    assert "1 of 5 test rows in train" in found.message


def test_rows_equal_by_coincidence_are_no_overlap():
    frame = with_parts(noisy(3000).round(0))
    assert frame.duplicated(list("abcd")).mean() > 0.5
    assert not findings_of(frame, "split-overlap", split_column="part")


def recordings(name):
    speakers = prices(50).assign(**{name: range(50)})
    rows = speakers.loc[speakers.index.repeat(20)].reset_index(drop=True)
    rows[[*"abcd", "y"]] += np.random.default_rng(5).normal(0, 0.3, (1000, 5))
    return rows


@pytest.mark.parametrize("name", ["speaker_id", "column_9"])
def test_an_entity_on_both_sides_calls_for_a_group_split(name):
    (found,) = findings_of(recordings(name), "repeated-entity")
    assert found.remedy == SplitByGroup(name)
    assert not findings_of(recordings(name), "repeated-entity", group=name)


def test_an_age_or_an_ordinary_category_is_no_entity():
    frame = prices(3000)
    age, town = (40 + 8 * frame.a).round(), np.arange(3000) % 30
    frame = frame.assign(patient_age=age, tenure=age + frame.c, town=[f"town {n}" for n in town])
    assert not findings_of(frame.assign(y=frame.y + town), "repeated-entity")


def daily(drift):
    frame = prices().assign(day=pd.date_range("2020-01-01", periods=1000))
    return frame.assign(y=frame.y + drift * np.arange(1000))


def test_a_drifting_series_calls_for_a_split_by_time_even_when_shuffled():
    frame = daily(0.05).sample(frac=1, random_state=0)
    (found,) = findings_of(frame, "time-order")
    assert (found.remedy, found.severity) == (SplitByTime("day"), "warning")
    assert not findings_of(frame, "time-order", time="day")


def test_order_without_drift_is_only_a_note_and_a_stray_date_is_nothing():
    assert [found.severity for found in findings_of(daily(0), "time-order")] == ["note"]
    assert not findings_of(daily(0).sample(frac=1, random_state=0), "time-order")


@pytest.mark.parametrize("part", ["train", "dev"])
def test_a_label_known_on_one_side_only_says_nothing_about_time(part):
    frame = with_parts(daily(0)).assign(y=["no", "yes"] * 500)
    frame["late"] = frame.y[frame.part == part]
    table = read_frame(frame).table
    target = describe_target(table, ["y", "late"])
    found = check_data(table, target, make_split(table, target, SplitPlan(split_column="part")))
    assert [it.label for it in found if it.code == "time-order"] == ["y"]


def test_a_given_split_that_respects_time_is_left_alone():
    frame = daily(0.05).assign(part=["train"] * 800 + ["dev"] * 200)
    assert not findings_of(frame, "time-order", split_column="part")


@pytest.mark.parametrize(
    ("moved", "code", "not_code"),
    [
        (["test"], "dev-test-shift", "train-dev-shift"),
        (["dev", "test"], "train-dev-shift", "dev-test-shift"),
    ],
)
def test_the_columns_that_differ_between_parts_are_named(moved, code, not_code):
    frame = with_parts(noisy(2000)).assign(shop=["east", "west"] * 1000)
    frame.loc[frame.part.isin(moved), "c"] += 0.8
    frame.loc[frame.part.isin(moved), "shop"] = "east"
    (found,) = findings_of(frame, code, split_column="part")
    assert set(found.columns) == {"c", "shop"}
    assert not findings_of(frame, not_code, split_column="part")


def test_small_moves_in_many_columns_add_up_to_a_shift():
    frame = with_parts(noisy())
    cells = np.random.default_rng(1).normal(size=(1000, 100))
    cells[frame.part != "train"] += 0.13
    frame = frame.join(pd.DataFrame(cells).add_prefix("x"))
    (found,) = findings_of(frame, "train-dev-shift", split_column="part")
    assert len(found.columns) > 10


def test_a_change_of_vocabulary_is_a_shift():
    random = np.random.default_rng(0)
    frame = with_parts(noisy())
    words = [random.integers(100, 160, 8) + 30 * (part == "train") for part in frame.part]
    frame["text"] = [" ".join(f"word{n}" for n in row) for row in words]
    (found,) = findings_of(frame, "train-dev-shift", split_column="part")
    assert found.columns == ("text",)


def test_darker_photographs_are_a_shift():
    pictures = [photo(n).point(lambda v, n=n: v // (1 + n % 2)) for n in range(80)]
    table = album(pictures, y=["a", "a", "b", "b"] * 20, part=["train", "dev"] * 40)
    assert findings_of(table, "train-dev-shift", split_column="part")


def test_different_people_in_each_part_are_no_shift():
    assert not findings_of(recordings("speaker"), "train-dev-shift", group="speaker")
