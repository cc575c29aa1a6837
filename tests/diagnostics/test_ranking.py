from diagnostics.goal import Limit
from diagnostics.ranking import Entry, rank_runs
from diagnostics.yardsticks import check_limit


def timed(error, latency):
    return Entry(error, (check_limit(Limit("latency", 100), latency),))


def places(*entries):
    return [(standing.position, standing.rank) for standing in rank_runs(entries)]


def test_the_best_run_within_the_limits_wins():
    assert places(timed(0.10, 80), timed(0.08, 95), timed(0.05, 1500)) == [
        (1, 1),
        (0, 2),
        (2, None),
    ]


def test_a_limit_that_was_not_measured_is_not_met():
    assert places(timed(0.01, None), timed(0.3, 100)) == [(1, 1), (0, None)]


def test_equal_errors_share_a_rank_earliest_first():
    assert places(Entry(0.5), Entry(0.1 + 0.2), Entry(0.3)) == [(1, 1), (2, 1), (0, 3)]


def test_unscored_runs_come_last_and_unranked():
    assert places(Entry.of(None), timed(0.1, 500), Entry(9.0)) == [(2, 1), (1, None), (0, None)]
