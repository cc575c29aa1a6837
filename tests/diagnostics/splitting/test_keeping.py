import numpy as np
import pandas as pd
import pytest

from diagnostics.splitting.keeping import SealInTheWay
from tests.diagnostics.planting import noisy, parts_of, prices, split_of, with_parts

PLANS = [{}, {"group": "shop"}, {"time": "week"}, {"source": ("camera", "phone")}]


def sales(rows):
    at = np.arange(rows)
    camera = np.where(at // 10 % 2, "phone", "web")
    return noisy(rows).assign(shop=at // 10, week=at // 20, camera=camera)


@pytest.mark.parametrize("plan", PLANS)
def test_rows_keep_their_part_when_a_table_grows_and_labels_change(plan):
    frame = sales(1500)
    earlier = split_of(frame[:1000], **plan)
    frame.loc[:99, "y"] = "yes"
    grown = split_of(frame, earlier=earlier, sealed=earlier.ids_in("test"), **plan)
    assert (grown.parts[:1000] == earlier.parts).all()
    assert {"dev", "test"} <= set(parts_of(grown)[1000:])


def test_new_rows_are_shared_out_like_the_old():
    grown = split_of(noisy(1500), earlier=split_of(noisy(1500)[:1000]))
    assert grown.sizes == {"train": 900, "dev": 300, "test": 300}


def test_a_table_that_grows_a_row_at_a_time_still_feeds_dev():
    frame, split = noisy(75), None
    for rows in range(50, 76):
        split = split_of(frame[:rows], earlier=split)
    assert split.sizes == {"train": 45, "dev": 15, "test": 15}


@pytest.mark.parametrize("names", [None, ["train"], ["train", "test"]])
def test_a_new_copy_joins_its_original(names):
    frame = with_parts(noisy(500), names) if names else noisy(500)
    plan = {"split_column": "part"} if names else {}
    parts = split_of(pd.concat([frame, frame[:100]]), earlier=split_of(frame, **plan), **plan).parts
    assert (parts[500:] == parts[:100]).all()


def test_new_rows_go_where_a_split_column_with_train_dev_says():
    frame = with_parts(noisy(), ("train", "train", "train_dev", "dev", "test"))
    earlier = split_of(frame[:500], split_column="part")
    assert list(parts_of(split_of(frame, earlier=earlier, split_column="part"))) == list(frame.part)


def test_rows_later_than_dev_are_never_trained_on():
    frame = sales(1500)
    grown = split_of(frame, time="week", earlier=split_of(frame[:1000], time="week"))
    assert set(parts_of(grown)[1000:]) == {"dev", "test"}


@pytest.mark.parametrize(
    "plan", [{"seed": 1}, {"test": 0}, {"time": "a"}, {"split_column": "part"}]
)
def test_sealed_rows_and_their_copies_stay_in_test_under_any_plan_or_target(plan):
    sealed = split_of(noisy()).ids_in("test")
    frame = with_parts(pd.concat([prices(), prices().iloc[sealed[:10]]]))
    if "split_column" not in plan:
        frame = frame.drop(columns="part")
    parts = parts_of(split_of(frame, sealed=set(sealed), **plan))
    assert set(parts[sealed]) == set(parts[1000:]) == {"test"}


def test_new_seeds_do_not_grow_the_test_part():
    sealed = split_of(noisy()).ids_in("test")
    assert list(split_of(noisy(), seed=5, sealed=sealed).ids_in("test")) == list(sealed)


def test_a_sealed_row_brings_its_group():
    assert set(parts_of(split_of(sales(1000), group="shop", sealed=[13]))[10:20]) == {"test"}


def test_a_seal_that_touches_most_groups_must_be_released_first():
    with pytest.raises(SealInTheWay, match="Release"):
        split_of(sales(1000), group="shop", sealed=split_of(sales(1000)).ids_in("test"))
