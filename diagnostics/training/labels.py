"""Fits for several yes/no labels: a model for each, or one network that they share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from diagnostics.knobs import settings_of
from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.fitted import Fitted, PerLabel
from diagnostics.predictor.layout import Layout
from diagnostics.recipe import Recipe
from diagnostics.training.families import LEARNERS
from diagnostics.training.families.lesson import Learnt, Lesson
from diagnostics.training.families.shared import shared_network
from diagnostics.training.layouts import learn_layout

if TYPE_CHECKING:
    from diagnostics.training.workbench import Workbench


def fit_labels(
    bench: "Workbench", recipe: Recipe, rows: Ints, without: Sequence[str], threads: int, kept: bool
) -> tuple[Fitted, Learnt]:
    params = dict(recipe.params)
    shared, recipe = params.pop("shared", False), replace(recipe, params=params)
    layout = _shared_layout(bench, rows, without) if shared else Layout.blank(bench.encoder)
    if layout.width:
        learnt = _together(bench, recipe, rows, layout, kept)
    else:
        learnt = _one_by_one(bench, recipe, rows, without, threads, kept)
    count = len(bench.target.labels)
    return Fitted(layout, learnt.model, learnt.link, np.arange(count), count), learnt


def _shared_layout(bench: "Workbench", rows: Ints, without: Sequence[str]) -> Layout:
    outcomes = sparse.csr_array(np.nan_to_num(bench.labels[rows]))
    most = LEARNERS["mlp"].max_terms
    return learn_layout(
        bench.encoder,
        bench.features,
        rows,
        outcomes,
        for_trees=False,
        max_terms=most,
        without=without,
    )


def _together(bench: "Workbench", recipe: Recipe, rows: Ints, layout: Layout, kept: bool) -> Learnt:
    settings = settings_of(recipe, "binary")
    balanced = bool(settings.pop("class_weight"))
    features, labels, origins = bench.features, bench.labels[rows], None
    aside = bench.watched(settings, rows, recipe.seed)
    if copies := bench.shop.copies_for(recipe):
        rows, origins = copies.with_copies(rows)
        features, labels, aside = copies.features, labels[origins], aside[origins]
    lesson = Lesson(
        layout,
        features,
        rows,
        labels,
        # To scikit-learn it is a regressor, of the chance of each label.
        classes=0,
        scale=1.0,
        weights=None,
        aside=aside,
        settings=settings,
        seed=recipe.seed,
        threads=1,
        kept=kept,
        origins=origins,
    )
    return shared_network(lesson, balanced=balanced)


def _one_by_one(
    bench: "Workbench", recipe: Recipe, rows: Ints, without: Sequence[str], threads: int, kept: bool
) -> Learnt:
    """Each model learns from the rows that have its label."""
    fits = []
    for target, labels in zip(bench.target.labels, bench.labels.T, strict=True):
        own = rows[~np.isnan(labels[rows])]
        if not len(own):
            # A few rows may hold nothing about a label. It is then always answered with "no".
            own, labels = rows, np.zeros(len(labels))
        alone = replace(bench, target=target, labels=labels)
        fits.append(alone.fit(recipe, own, without=without, threads=threads, kept=kept))

    def expected(asked: Ints) -> Floats:
        chances = np.zeros((len(asked), len(fits)))
        for at, fit in enumerate(fits):
            assert fit.learnt.expected is not None
            if fit.fitted.present[-1] == 1:
                chances[:, at] = fit.learnt.expected(asked)[:, -1]
        return chances

    return Learnt(
        PerLabel(tuple(fit.fitted for fit in fits)),
        "each_chance",
        expected,
        converged=all(fit.learnt.converged for fit in fits),
        early_stopping=any(fit.learnt.early_stopping for fit in fits),
        losses=lambda: _summed([fit.learnt.losses() for fit in fits]),
        notes=tuple(dict.fromkeys(note for fit in fits for note in fit.learnt.notes)),
    )


def _summed(curves: list[list[float]]) -> list[float]:
    """A model that stopped early keeps its last loss."""
    steps = range(max(map(len, curves)))
    return [sum(curve[min(step, len(curve) - 1)] for curve in curves if curve) for step in steps]
