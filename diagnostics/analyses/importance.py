"""Permutation importance: what a stored model loses on dev when one column is shuffled."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from diagnostics.analyses.results import Effect, Importance, largest_first, tell_largest
from diagnostics.errors import Refused
from diagnostics.goal import Goal
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.measuring import Measured
from diagnostics.onnx.predicting import predict_ids
from diagnostics.predictions import Predictions
from diagnostics.predictor import Predictor
from diagnostics.predictor.compiled import Ints
from diagnostics.predictor.fitted import Fitted
from diagnostics.progress import Progress, silent
from diagnostics.scoring import Scorer
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.training.copies import CopyShop
from diagnostics.training.encoding import encode_table
from diagnostics.training.side_fits import HELD_OUT_ROWS
from diagnostics.training.subsets import sample
from diagnostics.training.workbench import Workbench

SHUFFLES = 3


def importance(
    table: Table, goal: Goal, split: Split, predictor: Predictor, progress: Progress = silent
) -> Importance:
    rows, classes = sample(split.positions("dev"), HELD_OUT_ROWS), predictor.target.classes
    dev = Scorer.of(table, goal, split, ("dev",))
    plain, shuffle = _predictions(predictor, table, split, rows)
    whole = dev.measure(plain, classes)
    if whole is None:
        raise Refused(f"{goal.metric.title} is undefined on dev for this model.")
    effects = []
    for done, column in enumerate(predictor.inputs):
        progress(done / len(predictor.inputs), f"Shuffling {column.name}")
        shuffled = (dev.measure(shuffle([column.name], at), classes) for at in range(SHUFFLES))
        effects.append(Effect.of(column.name, whole, _mean([it for it in shuffled if it])))
    sentence = tell_largest(goal.metric.name, effects, "shuffling")
    return Importance(sentence, whole.error, largest_first(effects))


def _predictions(
    predictor: Predictor, table: Table, split: Split, rows: Ints
) -> tuple[Predictions, Callable[[list[str], int], Predictions]]:
    """For the rows as they are, and a function that gives them with columns shuffled by a seed."""
    if isinstance(predictor.fitted, Fitted):
        # The predictor's own encoder, since it may have been trained on an earlier split.
        features, no_labels = encode_table(predictor.encoder, table), np.empty(0)
        shop = CopyShop(table, split, predictor.encoder, features)
        bench = Workbench(predictor.target, split, predictor.encoder, features, no_labels, (), shop)
        shuffled = partial(bench.predict_shuffled, predictor.fitted, rows)
        return bench.predict(predictor.fitted, rows), shuffled
    ids = split.ids[rows]
    frame = table.frame.loc[ids]

    def shuffle(names: list[str], seed: int) -> Predictions:
        mixed = frame.copy(deep=False)
        mixed[names] = frame[names].sample(frac=1, random_state=seed).set_axis(frame.index)
        return predict_ids(predictor, replace(table, frame=mixed), ids)

    return predict_ids(predictor, table, ids), shuffle


def _mean(shuffles: list[Measured]) -> Measured | None:
    if not shuffles:
        return None
    draws = Draws(
        float(np.mean([it.draws.value for it in shuffles])),
        np.mean([it.draws.hopeful for it in shuffles], axis=0),
        np.mean([it.draws.fearful for it in shuffles], axis=0),
    )
    return Measured.of(draws, shuffles[0].error.n)
