import numpy as np
import pytest

from diagnostics.splitting.sizes import propose_sizes, resolution


@pytest.mark.parametrize(
    ("rows", "sizes"), [(5_000, (3_000, 1_000, 1_000)), (1_000_000, (980_000, 10_000, 10_000))]
)
def test_thousands_split_60_20_20_and_a_million_98_1_1(rows, sizes):
    proposal = propose_sizes(rows)
    assert (proposal.train, proposal.dev, proposal.test) == sizes


def test_more_rows_never_give_a_smaller_dev():
    devs = [propose_sizes(int(rows)).dev for rows in np.geomspace(1, 2e6, 200)]
    assert devs == sorted(devs)


def test_a_proposal_says_what_it_buys():
    assert propose_sizes(891).sentence == (
        "With 178 dev rows, models closer than about 5 points cannot be told apart."
    )


def test_two_equal_models_differ_by_less_than_the_resolution_95_times_in_100():
    wins, losses, _ = np.random.default_rng(0).multinomial(2000, [0.05, 0.05, 0.9], 20_000).T
    assert np.mean(abs(wins - losses) / 2000 < resolution(2000)) == pytest.approx(0.95, abs=0.01)
