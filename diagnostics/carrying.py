"""Scoring a stored predictor on a later split of the same data, where that is honest."""

from dataclasses import replace

import numpy as np

from diagnostics.errors import Refused
from diagnostics.onnx.predicting import predict_ids
from diagnostics.predictions import Outputs
from diagnostics.predictor import Predictor
from diagnostics.predictor.graph import Graph
from diagnostics.split import Part, Split
from diagnostics.table import Table
from diagnostics.training import predict_table

HELD_OUT: tuple[Part, ...] = ("dev", "train_dev", "test")


def require_unseen(trained_on: Split, split: Split) -> None:
    """Refuses unless every held-out row of `split` is new to a model fitted on `trained_on`."""
    seen = np.isin(split.ids, trained_on.ids_in("train"))
    related = np.isin(split.units, split.units[seen])
    for rows, what in ((seen, ""), (related, "copies, or rows from the same group, of ")):
        for part in HELD_OUT:
            held_out = split.positions(part)
            if count := int(rows[held_out].sum()):
                raise Refused(
                    f"It was trained on {what}{count:,} of the {len(held_out):,} new "
                    f"{part.replace('_', '-')} rows, so a score on them would flatter it."
                )


def carry(
    predictor: Predictor, outputs: Outputs, trained_on: Split, table: Table, split: Split
) -> Outputs:
    """The side fits stay behind: they predicted the earlier dev set."""
    require_unseen(trained_on, split)
    if isinstance(predictor.fitted, Graph):
        ids = np.sort(split.ids_in("train", *HELD_OUT))
        fresh = Outputs(outputs.classes, predict_ids(predictor, table, ids), outputs.inputs)
    else:
        fresh = predict_table(predictor, table)
    # Training error means rows that this model learnt from, so new training rows get no score.
    learnt = np.intersect1d(trained_on.ids_in("train"), split.ids_in("train"))
    return replace(
        fresh,
        predictions=fresh.predictions.of(np.union1d(learnt, split.ids_in(*HELD_OUT))),
        losses=outputs.losses,
        early_stopping=outputs.early_stopping,
        converged=outputs.converged,
        notes=outputs.notes,
        footprint=outputs.footprint,
    )
