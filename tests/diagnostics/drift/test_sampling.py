import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from diagnostics.drift.sampling import Lottery, latest, outranked


def test_the_sample_is_uniform_over_time_workers_and_batch_sizes():
    """A quiet worker sees single rows early on, and a busy one ever larger batches."""
    rng, batches = np.random.default_rng(0), [(0, 1)] * 50 + [(1, 10)] * 15 + [(1, 400)] * 2
    chosen = []
    for _ in range(200):
        workers, kept, first = [Lottery(50, rng), Lottery(50, rng)], [], 0
        for worker, rows in batches:
            places, priorities = workers[worker].offer(rows)
            kept += zip(priorities, first + places, strict=True)
            first += rows
        chosen += [row for _, row in sorted(kept)[:50]]
    twentieths = np.bincount(np.array(chosen) // 50)
    assert len(twentieths) == 20
    assert np.abs(twentieths - 500).max() < 4 * np.sqrt(500)


@given(st.lists(st.floats(0, 1), unique=True, max_size=40), st.integers(1, 5))
def test_pruning_leaves_exactly_the_samples_of_the_periods_that_end_now(priorities, size):
    needed = {it for start in range(len(priorities)) for it in sorted(priorities[start:])[:size]}
    assert set(priorities) - {priorities[at] for at in outranked(priorities, size)} == needed


def test_one_large_request_does_not_crowd_the_others_out_of_the_latest():
    requests = ["old", "a", "b", *["large"] * 100, "c"]
    assert [requests[at] for at in latest(requests, 4)] == ["a", "b", "large", "c"]
    assert len(latest(requests, 50)) == 50
