"""A split encoded once, on which any number of fits can be made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.knobs import settings_of
from diagnostics.predictions import Predictions
from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.fitted import Fitted
from diagnostics.predictor.layout import Layout
from diagnostics.predictor.network import Network
from diagnostics.recipe import Recipe
from diagnostics.split import Part, Split
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.training.copies import CopyShop
from diagnostics.training.encoding import encode_table, learn_encoder
from diagnostics.training.families import LEARNERS
from diagnostics.training.families.lesson import Learnt, Lesson, Settings
from diagnostics.training.labels import fit_labels
from diagnostics.training.layouts import as_scipy, from_scipy, learn_layout, standard_scaling
from diagnostics.training.subsets import Sampler
from diagnostics.truth import has_label, strata_of, truth

EARLY_STOPPING_ROWS = 10_000
_TERM_CELLS = 100_000_000


@dataclass(frozen=True)
class Fit:
    fitted: Fitted
    learnt: Learnt


@dataclass(frozen=True)
class Workbench:
    """Rows are named by their position in the table, and are always in ascending order."""

    target: Target
    split: Split
    encoder: Encoder
    features: Features
    # NaN for a row with no label. Test labels are wiped too, so no fit can see one.
    labels: Floats
    notes: tuple[str, ...]
    shop: CopyShop

    @classmethod
    def prepare(
        cls,
        table: Table,
        target: Target,
        split: Split,
        drop: Sequence[str],
        kind: str | None = None,
    ) -> "Workbench":
        """`kind` is a recipe's `features`."""
        labels = np.array(truth(table, target), np.float64)
        labels[split.positions("test", "unlabelled")] = np.nan
        if (np.abs(labels) > limits.TARGET_SIZE).any():
            raise Refused(
                f"“{target.column}” holds a number beyond ±{limits.TARGET_SIZE:g}, "
                "which is too large to learn or to score.",
                field="target",
            )
        rows = _labelled(split, labels, "train")
        if len(rows) < 2:
            raise Refused("A model needs at least two labelled rows in the training part.")
        encoder, notes = learn_encoder(table, target, split, rows, drop, kind)
        features = encode_table(encoder, table)
        shop = CopyShop(table, split, encoder, features)
        return cls(target, split, encoder, features, labels, tuple(notes), shop)

    @property
    def sampler(self) -> Sampler:
        return Sampler(strata_of(self.labels), self.split.units, by_class=bool(self.target.classes))

    def rows(self, *parts: Part) -> Ints:
        return _labelled(self.split, self.labels, *parts)

    def fit(
        self,
        recipe: Recipe,
        rows: Ints,
        *,
        without: Sequence[str] = (),
        threads: int = 1,
        kept: bool = False,
    ) -> Fit:
        """Fits a checked recipe on `rows`, reading no label but theirs. Call it in `run_all`.

        With synthesis, a copy goes wherever its original does. The layout is the originals'.
        `kept` marks the fit that will be served, which scikit-learn always makes.
        """
        if self.target.labels:
            return Fit(*fit_labels(self, recipe, rows, without, threads, kept))
        learner, settings = LEARNERS[recipe.model], settings_of(recipe, self.target.task)
        training_rows = self.split.sizes["train"]
        with_copies = training_rows * (1 + (recipe.synthesis.copies if recipe.synthesis else 0))
        if recipe.model == "knn" and with_copies > limits.NEIGHBOUR_ROWS:
            raise Refused(
                "Nearest neighbours compares every row with every other, so it is limited to "
                f"{limits.NEIGHBOUR_ROWS:,} training rows; here are {with_copies:,}.",
                field="model",
            )
        labels, present, centre, scale = self._standardised(rows, learner.for_trees)
        aside = self.watched(settings, rows, recipe.seed)
        layout = learn_layout(
            self.encoder,
            self.features,
            rows[~aside],
            _outcomes(labels[~aside], len(present)),
            for_trees=learner.for_trees,
            max_terms=learner.max_terms and min(learner.max_terms, _TERM_CELLS // with_copies),
            without=without,
        )
        features, origins = self.features, None
        if copies := self.shop.copies_for(recipe):
            rows, origins = copies.with_copies(rows)
            features, labels, aside = copies.features, labels[origins], aside[origins]
        weights = None
        if settings.pop("class_weight", None):
            weights = (len(rows) / (len(present) * np.bincount(labels)))[labels]
        lesson = Lesson(
            layout,
            features,
            rows,
            labels,
            len(present),
            scale,
            weights,
            aside,
            settings,
            recipe.seed,
            threads,
            kept,
            origins,
        )
        if layout.width and labels.min() < labels.max():
            learnt = learner.learn(lesson)
        else:
            learnt, layout = _constant(lesson), Layout.blank(self.encoder)
        classes = len(self.target.classes)
        return Fit(
            Fitted(layout, learnt.model, learnt.link, present, classes, centre, scale), learnt
        )

    def predict(self, fitted: Fitted, rows: Ints) -> Predictions:
        return Predictions(self.split.ids[rows], *fitted.predict(self.features, rows))

    def predict_shuffled(
        self, fitted: Fitted, rows: Ints, columns: Sequence[str], seed: int
    ) -> Predictions:
        """With the named columns shuffled together among `rows`, for permutation importance."""
        in_dense, in_terms = self.encoder.owned_by(columns)
        others = np.random.default_rng(seed).permutation(rows)
        dense = np.where(in_dense, self.features.dense[others], self.features.dense[rows])
        terms = Sparse.empty(len(rows))
        if len(in_terms):
            whole = as_scipy(self.features.terms, len(in_terms))
            mixed = (whole[others] * in_terms + whole[rows] * ~in_terms).tocsr()
            terms = from_scipy(mixed.sorted_indices())
        answers = fitted.predict(Features(dense, terms), np.arange(len(rows)))
        return Predictions(self.split.ids[rows], *answers)

    def _standardised(self, rows: Ints, for_trees: bool) -> tuple[NDArray[Any], Ints, float, float]:
        labels = self.labels[rows]
        if self.target.classes:
            classes = labels.astype(np.int64)
            present = np.flatnonzero(np.bincount(classes))
            return np.searchsorted(present, classes), present, 0.0, 1.0
        centre, scale = standard_scaling(labels)
        if for_trees:
            # A power of two loses no digit, so a leaf of one row gives back its exact label.
            centre, scale = 0.0, float(2 ** np.round(np.log2(scale)))
        return (labels - centre) / scale, np.empty(0, np.int64), centre, scale

    def watched(self, settings: Settings, rows: Ints, seed: int) -> NDArray[np.bool_]:
        """Which of the rows a fit stops early by. "auto" goes by the whole training part, and so
        is the same at every size of a learning curve."""
        wanted = settings.get("early_stopping")
        if wanted == "auto":
            wanted = self.split.sizes["train"] > EARLY_STOPPING_ROWS
        if not wanted or settings.get("solver") == "lbfgs":
            return np.zeros(len(rows), bool)
        return np.isin(rows, self.sampler.set_aside(rows, settings["validation_fraction"], (seed,)))


def _labelled(split: Split, labels: Floats, *parts: Part) -> Ints:
    rows = split.positions(*parts)
    return rows[has_label(labels[rows])]


def _outcomes(labels: Ints | Floats, classes: int) -> sparse.csr_array:
    """One entry a row: a 1 in the column of its class, or its quantity less the mean."""
    size = len(labels)
    cells = (np.ones(size), labels) if classes else (labels - labels.mean(), np.zeros(size, int))
    return sparse.csr_array((*cells, np.arange(size + 1)), (size, classes or 1))


def _constant(lesson: Lesson) -> Learnt:
    """With one label or no feature there is nothing to fit, and scikit-learn would refuse."""
    if lesson.classes:
        totals = np.bincount(lesson.labels, lesson.weights)
        answer = totals / totals.sum()
    else:
        answer = lesson.labels.mean(keepdims=True)
    return Learnt(
        Network((np.zeros((0, len(answer))),), (answer,)),
        "votes" if lesson.classes else "quantity",
        lambda rows: np.tile(answer, (len(rows), 1)),
    )
