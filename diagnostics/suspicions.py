"""The findings that bear on one run: those about its data, and those its scores give rise to."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec
import numpy as np

from diagnostics.finding import DropColumns, Finding, MarkMissing, UseMetric
from diagnostics.goal import Metric
from diagnostics.metrics.digits import format_error
from diagnostics.metrics.losses import row_losses
from diagnostics.metrics.measuring import Measured
from diagnostics.predictions import Outputs
from diagnostics.scoring import Scorer
from diagnostics.yardsticks import Rival

# These say that a column misleads the model, so they lapse once the model stops reading it.
ABOUT_INPUTS = ("target-leak", "sentinel-value", "constant-column")
# A tree with no limits should keep none of the error of guessing, let alone this share.
UNFITTED = 0.5
FEWEST_TO_FIT = 10


def still_relevant(
    findings: Iterable[Finding], metric: Metric, dropped: Iterable[str], target: str
) -> list[Finding]:
    kept, gone = [], set(dropped)
    for finding in findings:
        if isinstance(finding.remedy, UseMetric) and metric.name != "accuracy":
            finding = replace(finding, remedy=None, severity="note")
        if finding.code in ABOUT_INPUTS and gone.intersection(finding.columns):
            columns = tuple(name for name in finding.columns if name not in gone)
            if not set(columns) - {target}:
                continue
            remedy = finding.remedy
            if isinstance(remedy, DropColumns | MarkMissing):
                remedy = msgspec.structs.replace(remedy, columns=columns)
            finding = replace(finding, columns=columns, remedy=remedy)
        kept.append(finding)
    return kept


def no_better_than_guessing(
    metric: Metric, run: Measured | None, guesses: list[Rival]
) -> list[Finding]:
    best = min(guesses, key=lambda rival: rival.measured.error.value, default=None)
    if run is None or best is None or (best.measured.draws - run.draws).estimate().above_zero:
        return []
    if run.error.value < best.measured.error.value / 2:
        # Far ahead on too few rows to prove it, which the intervals already say.
        return []
    ours, theirs = (format_error(metric.name, it.error) for it in (run, best.measured))
    message = (
        f"The model's {metric.kind.error_title} on unseen rows is {ours}. {best.name}, without "
        f"looking at any input, gives {theirs}. Nothing shows yet that the model has learnt "
        "anything of use."
    )
    return [Finding("no-better-than-baseline", (), message)]


def cannot_fit_a_few_rows(scorer: Scorer, outputs: Outputs) -> list[Finding]:
    if outputs.few_rows is None or scorer.labelled.has_several_labels:
        return []
    rows = scorer.rows(outputs.few_rows.seen, outputs.classes)
    if len(rows) < FEWEST_TO_FIT:
        return []
    if rows.classes:
        guessing = 1 - np.bincount(rows.actual.astype(np.intp)).max() / len(rows)
    else:
        guessing = rows.actual.var()
    left = row_losses(Metric("accuracy" if rows.classes else "rmse"), rows).mean()
    if np.ptp(rows.actual) == 0 or left <= UNFITTED * guessing:
        return []
    message = (
        f"A tree with no limits could not even memorise {len(rows)} training rows, so the inputs "
        "hardly tell rows apart. Suspect a bug before you tune: look for columns that were left "
        "out, emptied or read as the wrong type, and for labels joined to the wrong rows."
    )
    return [Finding("suspect-a-bug", (), message)]
