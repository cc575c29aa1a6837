import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnostics.errors import Refused
from diagnostics.split import Split
from diagnostics.splitting.counts import class_counts
from tests.diagnostics.planting import noisy, parts_of, prepared, prices, split_of


def test_every_part_gets_its_share_of_every_class():
    frame = noisy().assign(y=np.repeat(["ant", "bee", "fly"], [850, 100, 50]))
    counts = {count.name: count.rows for count in class_counts(*prepared(frame))}
    assert counts["bee"] == {"train": 60, "dev": 20, "test": 20}
    assert counts["fly"] == {"train": 30, "dev": 10, "test": 10}


def test_a_quantity_is_spread_by_quantile():
    frame = prices()
    by_decile = pd.crosstab(pd.qcut(frame.y, 10), parts_of(split_of(frame)))
    assert by_decile.dev.between(19, 21).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_class_of_one_row_stays_in_train_and_is_shown_absent_elsewhere(seed):
    frame = noisy(40)
    frame.loc[7, "y"] = "odd"
    counts = class_counts(*prepared(frame, seed=seed, dev=0.45, test=0.45))
    assert next(c for c in counts if c.name == "odd").absent_from == ("dev", "test")


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8), st.integers(0, 99))
def test_no_row_is_lost_and_every_class_is_trained_on(sizes, seed):
    labels = np.repeat([f"kind {n}" for n in range(len(sizes) + 1)], [20, *sizes])
    split = split_of(noisy(len(labels)).assign(y=labels), seed=seed)
    assert sum(split.sizes.values()) == len(labels)
    assert set(labels[parts_of(split) == "train"]) == set(labels)
    assert split.sizes["dev"] == split.sizes["test"] == round(len(labels) / 5)


def test_rows_without_a_label_are_set_aside_with_a_note():
    frame = noisy(110)
    frame.loc[:9, "y"] = None
    split = split_of(frame)
    assert split.sizes == {"train": 60, "dev": 20, "test": 20, "unlabelled": 10}
    assert "blank in 10 rows" in " ".join(split.notes)


def test_sizes_can_be_chosen_and_test_left_out():
    sizes = split_of(noisy(), dev=0.3, test=0, train_dev=0.1).sizes
    assert sizes == {"train": 600, "train_dev": 100, "dev": 300}


def test_the_split_depends_on_the_seed_and_not_on_spelling_or_column_order():
    frame = pd.concat([noisy(300), noisy(300)[:30]])
    respelt = frame.assign(y=frame.y.map({"yes": "A", "no": "B"})).iloc[:, ::-1]
    assert (split_of(frame, seed=1).parts == split_of(respelt, seed=1).parts).all()
    assert (split_of(frame, seed=1).parts != split_of(frame, seed=2).parts).any()


def test_a_stored_split_reads_back():
    split = split_of(noisy(50), time="a")
    split.save(file := io.BytesIO())
    again = Split.load(io.BytesIO(file.getvalue()))
    assert (again.plan, again.notes, again.sizes) == (split.plan, split.notes, split.sizes)


@pytest.mark.parametrize(
    ("rows", "plan", "field"),
    [
        (9, {}, "target"),
        (100, {"dev": 0}, "dev"),
        (100, {"dev": 0.001}, "dev"),
        (100, {"dev": 20}, "dev"),
        (100, {"test": float("nan")}, "test"),
        (100, {"dev": 0.3, "test": 0.7}, "test"),
        (100, {"train_dev": 0.7}, "train_dev"),
        (100, {"seed": -1}, "seed"),
        (100, {"group": "nobody"}, "group"),
        (100, {"group": "y"}, "group"),
        (100, {"time": "a", "source": ("b", "1")}, "source"),
    ],
)
def test_an_impossible_plan_is_refused_by_field(rows, plan, field):
    with pytest.raises(Refused) as refusal:
        split_of(noisy(rows), **plan)
    assert refusal.value.field == field
