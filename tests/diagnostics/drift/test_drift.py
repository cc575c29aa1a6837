from dataclasses import replace

import numpy as np
import pytest

from diagnostics.columns import Column
from diagnostics.drift.detecting import Sample, Watch
from diagnostics.drift.labelled import Said, check_label
from diagnostics.drift.traits import Reader
from diagnostics.drift.watching import alike_ids
from diagnostics.errors import Refused
from diagnostics.split import Split, SplitPlan
from diagnostics.target import Target

NUMBERS = [f"x{at}" for at in range(8)]
INPUTS = (*(Column(name, "number", 0, 99) for name in NUMBERS), Column("plan", "category", 0, 3))
READER = Reader(INPUTS, {"plan": frozenset("abc")}, Target("y", "binary", ("no", "yes")))


def traffic(rng, rows, change=None, yes=0.3, groups=None):
    """With `groups`, the rows of each share most of their value."""
    units = np.arange(rows) if groups is None else rng.integers(groups, size=rows)
    values = rng.normal(size=(rows, 8)) if groups is None else rng.normal(size=(groups, 8))[units]
    values = values + 0.3 * rng.normal(size=values.shape)
    plans = rng.choice(list("abc"), rows, p=[0.6, 0.39, 0.01]).tolist()
    made = [
        dict(zip(NUMBERS, row, strict=True), plan=plan)
        for row, plan in zip(values.tolist(), plans, strict=True)
    ]
    said = [Said("yes" if draw < yes else "no", None) for draw in rng.random(rows)]
    return Sample(
        [row | change(at, row) for at, row in enumerate(made)] if change else made, said, units
    )


@pytest.mark.parametrize(("dev", "groups"), [(60, None), (1_000, None), (1_000, 8)])
def test_unshifted_traffic_seldom_raises_an_alarm_however_little_dev_is_worth(dev, groups):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(20):
        watch = Watch(READER, traffic(rng, dev, groups=groups))
        alarms += any(watch.compare(traffic(rng, rows)) for rows in (500, 2_000))
    assert alarms <= 1


@pytest.mark.parametrize(
    ("shift", "column", "kind"),
    [
        ({"change": lambda at, row: {"x3": row["x3"] + 0.6}}, "x3", "input"),
        ({"change": lambda at, row: {"x3": row["x3"] * 2}}, "x3", "input"),
        ({"change": lambda at, row: {} if at % 10 else {"x1": None}}, "x1", "missing"),
        ({"change": lambda at, row: {} if at % 20 else {"plan": "gold"}}, "plan", "unseen"),
        ({"yes": 0.5}, "y", "prediction"),
    ],
)
def test_a_planted_shift_is_named_within_500_rows_and_nothing_else_is(shift, column, kind):
    rng = np.random.default_rng(1)
    (found,) = Watch(READER, traffic(rng, 1_000)).compare(traffic(rng, 500, **shift))
    assert (found.column, found.kind) == (column, kind)
    assert found.examples == (("gold",) if kind == "unseen" else ())


def with_training_rows(rng, dev, train, change=None, groups=(None, None)):
    alike = traffic(rng, train, change, groups=groups[1])
    return Watch(
        READER, traffic(rng, dev, change, groups=groups[0]), replace(alike, units=alike.units + dev)
    )


def gaps(share):
    return lambda at, row: {"x1": None} if at % 100 < 100 * share else {}


def test_training_rows_let_a_small_dev_show_more_gaps():
    rng = np.random.default_rng(4)
    live = traffic(rng, 500, gaps(0.36))
    assert Watch(READER, traffic(rng, 100, gaps(0.2))).compare(live) == []
    (found,) = with_training_rows(rng, 100, 600, gaps(0.2)).compare(live)
    assert (found.column, found.kind, found.dev, found.live) == ("x1", "missing", 0.2, 0.36)


def test_gaps_that_none_of_many_groups_had_are_found_but_a_few_groups_prove_little():
    rng = np.random.default_rng(5)
    live = traffic(rng, 500, gaps(0.25))
    many, few = (with_training_rows(rng, 300, 900, groups=it) for it in ((8, 25), (2, 6)))
    assert [it.column for it in many.compare(live)] == ["x1"]
    assert few.compare(live) == []


@pytest.mark.parametrize("groups", [(None, None), (8, 25)])
def test_training_rows_bring_no_more_false_alarms(groups):
    rng = np.random.default_rng(6)
    watches = (with_training_rows(rng, 200, 600, groups=groups) for _ in range(20))
    assert sum(bool(watch.compare(traffic(rng, 500))) for watch in watches) <= 1


def test_traffic_like_dev_is_no_drift_even_if_training_rows_differ():
    rng = np.random.default_rng(7)
    watch = Watch(READER, traffic(rng, 200, gaps(0.1)), traffic(rng, 900, gaps(0.6)))
    assert watch.compare(traffic(rng, 500, gaps(0.1))) == []


def test_only_training_rows_drawn_as_dev_was_stand_beside_it():
    ids, parts = np.array([0, 1, 2, 3, 2**32]), np.array([0, 0, 2, 3, 0], np.int8)

    def alike(**plan):
        return alike_ids(INPUTS, Split(SplitPlan(**plan), ids, parts, ids)).tolist()

    assert alike() == alike(group="person") == [0, 1]
    assert alike(time="day") == alike(source=("from", "app")) == alike(split_column="part") == []


def test_a_certain_but_trifling_change_is_not_reported():
    rng = np.random.default_rng(2)
    assert Watch(READER, traffic(rng, 10_000)).compare(traffic(rng, 10_000, yes=0.35)) == []


def test_text_on_another_subject_is_noticed_by_its_words():
    rng, words = np.random.default_rng(3), [f"w{at}" for at in range(300)]
    reader = Reader(
        (Column("t", "text", 0, 99),), {"t": frozenset(words)}, Target("y", "regression")
    )

    def texts(words):
        rows = [{"t": " ".join(rng.choice(words, 8))} for _ in range(300)]
        return Sample(rows, [Said(1.0, None)] * 300, np.arange(300))

    watch = Watch(reader, texts(words))
    assert watch.compare(texts(words)) == []
    assert "unseen" in {it.kind for it in watch.compare(texts([*words[50:], *["new"] * 50]))}


def test_a_label_is_stored_in_the_teams_own_spelling():
    marks = Target("mark", "multiclass", ("1.0", "2.0", "3.0"))
    assert [check_label(READER.target, it) for it in (True, " Yes", 0)] == ["yes", "yes", "no"]
    assert check_label(marks, 2) == "2.0"
    for target, label in [(marks, 4), (marks, [1]), (Target("y", "regression"), "nan")]:
        with pytest.raises(Refused, match=f"“{target.column}” must be"):
            check_label(target, label)
