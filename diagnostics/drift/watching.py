"""From a run's table and predictions to what live traffic is compared with and scored by."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.columns import Column
from diagnostics.drift.detecting import Sample, Watch
from diagnostics.drift.labelled import Label, Said, as_numbers
from diagnostics.drift.traits import Reader, words_in
from diagnostics.estimate import PartError
from diagnostics.goal import Metric
from diagnostics.metrics.measuring import measure
from diagnostics.metrics.rows import Rows, Undefined, deal_lumps
from diagnostics.predictions import Outputs, Predictions
from diagnostics.reading.stacking import UPLOAD_SHIFT
from diagnostics.split import Split
from diagnostics.splitting.cells import numbered
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.truth import has_label

DEV_ROWS, DEV_CELLS, DEV_IMAGES = 5_000, 2_000_000, 1_000
TRAINING_TEXTS = 20_000


def dev_ids(inputs: Sequence[Column], split: Split, outputs: Outputs) -> NDArray[np.int64]:
    """As many dev rows as are worth reading."""
    return _some(np.intersect1d(split.ids_in("dev"), outputs.predictions.ids), most_rows(inputs))


def alike_ids(inputs: Sequence[Column], split: Split) -> NDArray[np.int64]:
    """Training rows that only chance kept out of dev, as many as a small dev leaves room for."""
    plan, dev, train = split.plan, split.ids_in("dev"), split.ids_in("train", "train_dev")
    if plan.split_column or plan.time or plan.source:
        return train[:0]
    # An upload that gave dev no row may be of another kind.
    train = train[np.isin(train >> UPLOAD_SHIFT, dev >> UPLOAD_SHIFT)]
    return _some(train, max(most_rows(inputs) - len(dev), 0))


def most_rows(inputs: Sequence[Column]) -> int:
    most = DEV_IMAGES if any(it.type == "image" for it in inputs) else DEV_ROWS
    return min(most, DEV_CELLS // len(inputs))


def _some(ids: NDArray[np.int64], most: int) -> NDArray[np.int64]:
    return np.sort(np.random.default_rng(0).permutation(ids)[:most])


def reader_for(inputs: Sequence[Column], target: Target, train: Table) -> Reader:
    """`train` needs only the inputs that are categories or text."""
    known = {}
    for column in inputs:
        if column.type in ("category", "boolean"):
            known[column.name] = frozenset(train.frame[column.name].dropna().unique())
        elif column.type == "text":
            texts = train.frame[column.name].dropna()
            some = texts.sample(min(len(texts), TRAINING_TEXTS), random_state=0)
            known[column.name] = frozenset().union(*map(words_in, some))
    return Reader(tuple(inputs), known, target)


def watch_for(reader: Reader, table: Table, split: Split, outputs: Outputs) -> Watch:
    """`table` holds the rows of `dev_ids` and `alike_ids`."""

    def sample(ids: NDArray[np.int64], said: Sequence[Said]) -> Sample:
        rows = table.rows(ids, [column.name for column in reader.inputs])
        return Sample(rows, said, split.units[np.searchsorted(split.ids, ids)])

    dev, alike = dev_ids(reader.inputs, split, outputs), alike_ids(reader.inputs, split)
    said = as_said(replace(reader.target, classes=outputs.classes), outputs.predictions.of(dev))
    return Watch(reader, sample(dev, said), sample(alike, ()) if len(alike) else None)


def as_said(target: Target, predictions: Predictions) -> list[Said]:
    values, shares = predictions.values.tolist(), predictions.probabilities
    if target.labels:
        values = list(map(target.spell, values))
    elif target.classes:
        values = [target.classes[int(value)] for value in values]
    return list(map(Said, values, [None] * len(values) if shares is None else shares.tolist()))


def units_of(keys: Sequence[str]) -> NDArray[np.int64]:
    return numbered(pd.Series(keys, dtype=object))


def live_error(
    target: Target,
    metric: Metric,
    said: Sequence[Said],
    labels: Sequence[Label],
    weights: Sequence[float | None] | None = None,
    groups: Sequence[object] | None = None,
) -> PartError | None:
    """None if the metric is undefined on these rows. Each is taken as an independent draw."""
    if not labels:
        return None
    shares = [it.probabilities for it in said]
    units = np.arange(len(labels))
    rows = Rows(
        target.classes,
        as_numbers(target, labels),
        as_numbers(target, [it.predicted for it in said]),
        None if None in shares else np.array(shares, float),
        np.ones(len(units)) if weights is None else np.nan_to_num(np.array(weights, float)).clip(0),
        units_of(list(map(str, groups or [""] * len(units)))).astype(np.intp),
        units,
        deal_lumps(units),
    )
    # An app may have sent a class of the next version for an answer of this one.
    scorable = has_label(rows.actual)
    try:
        return measure(metric, rows.where(scorable)).error
    except Undefined:
        return None
