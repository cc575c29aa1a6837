import numpy as np
import pandas as pd
import pytest

from diagnostics.goal import Metric
from diagnostics.labels.fixes import Fix, apply_fixes
from diagnostics.labels.humans import vote
from diagnostics.labels.queue import make_queue
from diagnostics.labels.weighing import Reviewed, impact_on, pattern_in, wrong_share
from diagnostics.metrics.rows import Rows, deal_lumps
from diagnostics.predictions import Outputs, Predictions
from diagnostics.reading import read_frame
from diagnostics.scoring import Scorer

CLASSES, N = ("a", "b"), 1000
IDS = np.arange(N)


def all_labelled_a(chance_of_b=None):
    said = None if chance_of_b is None else (chance_of_b > 0.5).astype(float)
    chances = None if chance_of_b is None else np.column_stack([1 - chance_of_b, chance_of_b])
    alike = np.ones(N), np.zeros(N, np.intp), IDS, deal_lumps(IDS)
    return Rows(CLASSES, np.zeros(N), said, chances, *alike)


DEV = Scorer(Metric("accuracy"), IDS, np.full(N, 2, np.int8), all_labelled_a())


def saying_b_on(rows):
    return Outputs(CLASSES, Predictions(IDS, np.isin(IDS, rows).astype(float)))


def reviewed(wrong=(), right=()):
    return [Reviewed(row, "a", "b") for row in wrong] + [Reviewed(row, "a", "a") for row in right]


def test_the_queue_goes_by_confidence_keeps_room_for_dev_and_mixes_in_right_rows():
    in_dev = IDS < 600
    queue = make_queue(all_labelled_a(IDS / N), in_dev, size=6, seed=0)
    assert queue.places[~queue.at_random].tolist() == [999, 998, 997, 599, 598, 597]
    assert [row <= 500 for row in queue.places[queue.at_random]] == [True] * 3


def test_the_random_sample_speaks_for_all_rows_that_the_model_got_right():
    seen = reviewed(wrong=[*range(20), 500], right=[*range(20, 100), *range(501, 550)])
    assert wrong_share(DEV, saying_b_on(range(100)), seen).value == pytest.approx(
        (20 + 900 / 50) / N
    )


@pytest.mark.parametrize(
    ("rival_misses", "seen", "outcome"),
    [
        (range(100, 130), reviewed(wrong=range(40)), "changed"),
        (range(55), reviewed(wrong=range(20)), "could change"),
        (range(300), reviewed(wrong=range(2)), "cannot tell"),
        (range(300), reviewed(wrong=range(2), right=range(2, 500)), "too few"),
    ],
)
def test_whether_wrong_labels_can_change_a_comparison(rival_misses, seen, outcome):
    run, rival = saying_b_on(range(50)), saying_b_on(rival_misses)
    assert impact_on(DEV, run, rival, "run 2", seen).outcome == outcome


def test_one_way_mistakes_are_systematic_unless_the_class_sizes_explain_them():
    one_way, even = reviewed(wrong=range(12)), {"a": 500, "b": 500}
    both_ways = one_way[:7] + [Reviewed(row, "b", "a") for row in range(20, 25)]
    assert pattern_in(one_way, even).systematic is True
    assert pattern_in(both_ways, even).systematic is False
    assert pattern_in(one_way, {"a": 50, "b": 950}).systematic is False
    assert pattern_in(one_way[:3], even).systematic is None


def test_a_vote_keeps_tied_rows_and_takes_the_median_of_quantities():
    voted = vote([{1: "a", 2: "a", 3: "a"}, {1: "b", 2: "b"}, {1: "b"}], CLASSES, quorum=2)
    assert (voted[1], list(voted)) == ("b", [1, 2])
    assert vote([{1: "1"}, {1: "2.5"}, {1: "90"}], (), quorum=2) == {1: "2.5"}


def test_fixes_follow_a_renamed_class_and_those_with_no_place_are_counted():
    table = read_frame(pd.DataFrame({"pet": ["feline", "canine"] * 10, "age": range(20)})).table
    first, second = table.frame.index[:2]
    swap = [Fix(first, "pet", "dog", like=second), Fix(second, "pet", "cat", like=first)]
    fixed, lost = apply_fixes(
        table, [*swap, Fix(999, "pet", "cat", first), Fix(first, "gone", "1")]
    )
    assert (fixed.frame.pet.tolist()[:3], lost) == (["canine", "feline", "feline"], 2)
    assert table.frame.pet.tolist()[:2] == ["feline", "canine"]
