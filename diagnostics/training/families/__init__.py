"""For each model family: fit with scikit-learn, and copy the fitted arrays out."""

from collections.abc import Callable
from dataclasses import dataclass

from diagnostics.training.families import bayes, boosting, networks, points, trees
from diagnostics.training.families.lesson import Learnt, Lesson


@dataclass(frozen=True)
class Learner:
    learn: Callable[[Lesson], Learnt]
    for_trees: bool = False
    # These models slow down with every term, so they get those that tell the most.
    max_terms: int | None = None


LEARNERS = {
    "linear": Learner(networks.linear),
    "tree": Learner(trees.tree, for_trees=True, max_terms=1_000),
    "forest": Learner(trees.forest, for_trees=True, max_terms=1_000),
    "boosting": Learner(boosting.boosting, for_trees=True, max_terms=300),
    "mlp": Learner(networks.mlp, max_terms=2_000),
    "knn": Learner(points.knn),
    "naive_bayes": Learner(bayes.naive_bayes),
    "kernel": Learner(points.kernel),
}
