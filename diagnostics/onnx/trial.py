"""Tries a declaration on a few rows, before it is accepted."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from diagnostics.errors import Refused
from diagnostics.onnx.agreement import check_agreement
from diagnostics.onnx.binding import Binder
from diagnostics.onnx.declaration import Declaration, Trial, TriedRow
from diagnostics.onnx.predicting import graph_of, predict_ids, raw_scores
from diagnostics.outside.matching import read_sent
from diagnostics.predictions import Predictions
from diagnostics.predictor import Predictor
from diagnostics.predictor.compiled import Ints
from diagnostics.predictor.graph import are_probabilities
from diagnostics.progress import Progress, silent
from diagnostics.split import Split
from diagnostics.training.subsets import sample

SHOWN = 8
# How many rows are tried, and how many of the team's own predictions are checked.
IMAGES, ROWS = 32, 200


def read_own(path: Path, name: str, binder: Binder, split: Split) -> Predictions:
    """The team's own predictions for some rows, in the format of any file of predictions."""
    own = list(binder.table.frame.columns)
    try:
        ids, answers, _ = read_sent(path, name, own, binder.target, split)
    except Refused as refusal:
        raise Refused(f"In your own predictions: {refusal.message}", field="own") from refusal
    answered = np.flatnonzero(~np.isnan(answers.values))
    at = answered[np.unique(ids[answered], return_index=True)[1]]
    if not len(at):
        raise Refused("The file of your own predictions has none in it.", field="own")
    shares = answers.probabilities
    return Predictions(ids[at], answers.values[at], None if shares is None else shares[at])


def try_out(
    binder: Binder,
    declared: Declaration,
    split: Split,
    theirs: Predictions | None = None,
    progress: Progress = silent,
) -> tuple[Declaration, Trial]:
    """The declaration comes back with the kind of scores settled. A refusal names its field."""
    table, predictor = binder.table, binder.bind(declared)
    columns = tuple(column.name for column in predictor.inputs)
    most = IMAGES if predictor.encoder.names("image") else ROWS
    dev = sample(np.sort(split.ids_in("dev")), most)
    # Gaps are where a model most often fails, and they may be too rare for a sample to meet.
    gaps = table.frame.loc[split.ids_in("train", "train_dev", "dev", "test"), list(columns)].isna()
    ids = np.union1d(dev, gaps.loc[:, gaps.any()].idxmax().to_numpy()).astype(np.int64)
    if binder.target.classes:
        declared = _settle_scores(binder, declared, ids)
        predictor = binder.bind(declared)
    said = predict_ids(predictor, table, ids).of(sample(dev, SHOWN))
    _require_independent(predictor, binder, said)
    _require_own_choice(predictor, binder, ids)
    trial = Trial(rows=_shown(binder, said), columns=columns)
    if theirs is None:
        return declared, trial
    theirs, train = theirs.of(sample(theirs.ids, most)), split.ids_in("train")
    return declared, replace(
        trial, agreement=check_agreement(binder, declared, theirs, train, progress)
    )


def _settle_scores(binder: Binder, declared: Declaration, ids: Ints) -> Declaration:
    raw = raw_scores(binder.bind(declared), binder.table, ids)
    look_so = bool(are_probabilities(raw[np.isfinite(raw).all(axis=1)]).all())
    if declared.scores == "logits" and look_so and raw.shape[1] > 1:
        message = "These scores add up to 1, so they are probabilities already."
    elif declared.scores == "probabilities" and not look_so:
        message = "These scores are not probabilities: they leave 0 to 1, or do not add up to 1."
    else:
        return replace(declared, scores=declared.scores or ("logits", "probabilities")[look_so])
    raise Refused(message, field="scores")


def _require_independent(predictor: Predictor, binder: Binder, together: Predictions) -> None:
    """Otherwise what is served would not be what was scored."""
    alone = Predictions.pooled(
        [predict_ids(predictor, binder.table, it) for it in together.ids.reshape(-1, 1)]
    )
    one, other = (
        it.values if it.probabilities is None else it.probabilities for it in (alone, together)
    )
    if not np.allclose(one, other, rtol=1e-3, atol=1e-3 * np.abs(other).max()):
        raise Refused(
            "A row's answer changes from one call to the next, or with the rows beside it. "
            "Export the model in evaluation mode, as model.eval() sets in PyTorch."
        )


def _require_own_choice(predictor: Predictor, binder: Binder, ids: Ints) -> None:
    """The likeliest class is what is scored, and an SVM or a threshold may choose another."""
    signature, graph = binder.vetted.signature, graph_of(predictor)
    if not signature.choice or len(signature.labels) != len(graph.order):
        return
    labelling = structs.replace(
        graph, output=signature.choice, scores="quantity", order=(), classes=0
    )
    choosing = replace(predictor, target=replace(predictor.target, classes=()), fitted=labelling)
    chosen = raw_scores(choosing, binder.table, ids)[:, 0].astype(str)
    shares = predict_ids(predictor, binder.table, ids).probabilities
    assert shares is not None
    own = np.where(chosen[:, None] == np.array(signature.labels), shares[:, graph.order], 0)
    other = (shares.max(axis=1) - own.max(axis=1) > 1e-4) & np.isin(chosen, signature.labels)
    if other.any():
        raise Refused(
            f"In {other.sum():,} of {len(ids):,} rows the model's “{signature.choice}” is not the "
            f"class that “{graph.output}” ranks first, which is the one that would be scored. "
            "Export a model that goes by its probabilities, or send its predictions instead.",
            field="output",
        )


def _shown(binder: Binder, said: Predictions) -> tuple[TriedRow, ...]:
    target, shares = binder.target, said.probabilities
    labels = binder.table.labels(target.column).reindex(said.ids).astype(object).fillna("")
    return tuple(
        TriedRow(id, str(label), f"{value:.6g}", None)
        if shares is None
        else TriedRow(id, str(label), target.classes[int(value)], float(shares[at, int(value)]))
        for at, (id, label, value) in enumerate(
            zip(said.ids.tolist(), labels, said.values, strict=True)
        )
    )
