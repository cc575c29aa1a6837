from collections import Counter

import krippendorff
import numpy as np
import pytest
from pytest import approx

from diagnostics.tallying.agreement import alpha, deal, majority


def choices(seed, options):
    """Four reviewers choose one option for each of 60 examples, and skip two in five."""
    rng = np.random.default_rng(seed)
    noise = rng.choice(options, (4, 60))
    chosen = np.where(rng.random((4, 60)) < 0.7, rng.choice(options, 60), noise)
    return np.where(rng.random((4, 60)) < 0.4, np.nan, chosen)


def counts(chosen, options):
    yes = np.stack([(chosen == option).sum(axis=0) for option in options], axis=1)
    return yes, (~np.isnan(chosen)).sum(axis=0)[:, None] - yes


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("options", "categories"), [(2, [1]), (4, range(4))])
def test_alpha_is_the_krippendorff_packages_with_missing_marks(seed, options, categories):
    chosen = choices(seed, options)
    expected = krippendorff.alpha(chosen, level_of_measurement="nominal")
    assert alpha(*counts(chosen, categories)) == approx(expected)


def test_a_category_that_nobody_ticks_does_not_flatter_alpha():
    chosen = choices(0, 2)
    assert alpha(*counts(chosen, [1, 7, 8])) == approx(alpha(*counts(chosen, [1])))


def test_alpha_needs_two_marks_on_an_example_and_some_variety():
    assert alpha(np.array([[1], [0]]), np.array([[0], [1]])) is None
    assert alpha(np.array([[2], [2]]), np.array([[0], [0]])) is None


def test_the_majority_counts_and_a_tie_is_a_half():
    votes = majority(np.array([2, 1, 1, 0]), np.array([1, 2, 1, 0]))
    assert votes.tolist() == approx([1, 0, 0.5, np.nan], nan_ok=True)


@pytest.mark.parametrize("reviewers", [2, 3, 4, 7])
@pytest.mark.parametrize("overlap", [0, 0.2, 0.25, 0.5, 1])
def test_dealing_is_even_and_doubles_the_chosen_share(reviewers, overlap):
    hands = deal(100, reviewers, overlap)
    loads = Counter(who for hand in hands for who in hand)
    assert sum(len(set(hand)) == 2 for hand in hands) == 100 * overlap
    assert len(loads) == reviewers
    assert max(loads.values()) - min(loads.values()) <= 1


def test_the_last_reviewer_left_on_a_team_gets_every_example():
    assert deal(10, 1, 0.2) == [(0,)] * 10


@pytest.mark.parametrize("reviewers", [3, 4, 6])
@pytest.mark.parametrize("overlap", [0.2, 0.25, 0.5, 1])
def test_everyone_shares_examples_with_more_than_one_other(reviewers, overlap):
    pairs = {frozenset(hand) for hand in deal(100, reviewers, overlap) if len(hand) == 2}
    assert all(sum(who in pair for pair in pairs) > 1 for who in range(reviewers))
