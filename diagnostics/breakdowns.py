"""The error taken apart: by class, by row and by source."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diagnostics.estimate import Estimate, PartError
from diagnostics.goal import Goal, Metric
from diagnostics.metrics.draws import wilson
from diagnostics.metrics.measuring import measure
from diagnostics.metrics.rows import Rows
from diagnostics.predictions import Outputs
from diagnostics.report import ClassRow, Confusion, Errors, Residuals, SourceRow
from diagnostics.scoring import Scorer
from diagnostics.split import Split
from diagnostics.table import Table

CONFUSION_CLASSES = 40
RESIDUAL_ROWS = 1_000
SOURCES = 12
# Copies put a few rows of most tables in one unit. Below this share they change no interval.
GROUPED_SHARE = 0.05


def confusion_of(rows: Rows) -> Confusion:
    counts, names = _confusion_counts(rows), rows.classes
    if len(names) > CONFUSION_CLASSES:
        mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
        kept = np.sort(np.argsort(-mistakes, kind="stable")[: CONFUSION_CLASSES - 1])
        line = np.full(len(names), len(kept))
        line[kept] = np.arange(len(kept))
        merged = np.zeros((CONFUSION_CLASSES, CONFUSION_CLASSES), np.int64)
        np.add.at(merged, (line[:, None], line), counts)
        counts = merged
        names = (*(names[at] for at in kept), f"({len(names) - len(kept)} others)")
    return Confusion(names, tuple(map(tuple, counts.tolist())))


def class_table(rows: Rows) -> tuple[ClassRow, ...]:
    if rows.has_several_labels:
        return tuple(
            replace(class_table(rows.only(at))[1], name=name)
            for at, name in enumerate(rows.classes)
        )
    counts = _confusion_counts(rows)
    grouped = rows.unit_count < (1 - GROUPED_SHARE) * len(rows)

    def share(metric: str, at: int, of: int) -> Estimate | None:
        if not of:
            return None
        if not grouped:
            return wilson(int(counts[at, at]), of)
        theirs = rows.where(np.asarray(rows.actual if metric == "recall" else rows.predicted) == at)
        # Narrowed to right and wrong, so that the cost does not grow with the classes.
        right_or_wrong = replace(
            theirs,
            classes=("right", "wrong"),
            actual=np.zeros(of),
            predicted=(theirs.actual != theirs.predicted).astype(np.float64),
            weights=np.ones(of),
        )
        error = measure(Metric("accuracy"), right_or_wrong).error
        return Estimate(1 - error.value, 1 - error.high, 1 - error.low)

    sizes = zip(rows.classes, counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist(), strict=True)
    return tuple(
        ClassRow(
            name,
            actual,
            predicted,
            precision=share("precision", at, predicted),
            recall=share("recall", at, actual),
            f1=2 * int(counts[at, at]) / (actual + predicted) if actual else None,
        )
        for at, (name, actual, predicted) in enumerate(sizes)
    )


def _confusion_counts(rows: Rows) -> NDArray[np.int64]:
    assert rows.predicted is not None
    size = len(rows.classes)
    cells = (rows.actual * size + rows.predicted).astype(np.intp)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def residual_sample(dev: Scorer, outputs: Outputs) -> Residuals:
    dev = dev.covered_by(outputs.predictions)
    at = np.sort(np.random.default_rng(0).permutation(len(dev.ids))[:RESIDUAL_ROWS])
    columns = (dev.ids[at], dev.labelled.actual[at], outputs.predictions.of(dev.ids[at]).values)
    return Residuals(*(tuple(column.tolist()) for column in columns))


def source_table(
    table: Table, goal: Goal, split: Split, scorer: Scorer, outputs: Outputs, errors: Errors
) -> tuple[SourceRow, ...]:
    def people(is_target: bool) -> float | None:
        level = goal.bayes_proxy("target" if is_target else "training")
        return level.error if level else None

    def error(rows: Scorer) -> PartError | None:
        measured = rows.measure(outputs.predictions, outputs.classes)
        return measured.error if measured else None

    if split.plan.source is None:
        if errors.train_dev is None:
            return ()
        return (
            SourceRow("Data like train", False, people(False), errors.train, errors.train_dev),
            SourceRow("Data like dev", True, people(True), None, errors.dev),
        )
    column, wanted = split.plan.source
    sources = table.labels(column).reindex(scorer.ids)
    # The split may have matched the value loosely, so dev itself says how it is spelt.
    of_dev = set(sources[scorer.inside("dev")].dropna()) or {wanted}
    counts = sources.value_counts()
    names = sorted(counts.index[counts > 0], key=lambda name: name not in of_dev)[:SOURCES]
    found = []
    for name in names:
        rows, is_target = scorer.only((sources == name).to_numpy()), name in of_dev
        trained, not_trained = error(rows.on("train")), error(rows.on("train_dev", "dev"))
        found.append(SourceRow(name, is_target, people(is_target), trained, not_trained))
    return tuple(sorted(found, key=lambda row: row.is_target))
