"""What a score is held against: guessing, the fixed models, existing systems, and the limits."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from diagnostics.estimate import PartError
from diagnostics.goal import Goal, Limit
from diagnostics.limits import MB
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.measuring import Measured, error_of, measure
from diagnostics.metrics.rows import Rows, Undefined
from diagnostics.predictions import Baselines, Outputs
from diagnostics.recipe import Claims
from diagnostics.report import Baseline, LimitCheck
from diagnostics.scoring import Scorer
from diagnostics.split import Part, Split
from diagnostics.table import Table


@dataclass(frozen=True)
class Rival:
    kind: Literal["random", "majority", "mean", "linear", "boosting", "pinned"]
    name: str
    measured: Measured


def guessers(scorer: Scorer, *parts: Part) -> list[Rival]:
    """Ways of answering that ignore the inputs, learnt from train and scored on `parts`."""
    if scorer.metric.name == "loss":
        return []  # Nothing says what loss a guess would have.
    learnt, rows = scorer.on("train").labelled, scorer.on(*parts).labelled
    if not len(learnt):
        learnt = rows
    found = []
    if rows.classes:
        even = np.full(len(rows.classes), 1 / (2 if rows.has_several_labels else len(rows.classes)))
        guessed = replace(rows, probabilities=np.broadcast_to(even, (len(rows), len(even))))
        with suppress(Undefined):
            expected = Draws.exactly(error_of(scorer.metric, guessed))
            found.append(Rival("random", "Guessing at random", Measured.of(expected, len(rows))))
    if len(rows):
        several = rows.has_several_labels
        answers = _constant_labels(learnt, rows) if several else [_constant_answer(learnt, rows)]
        for name, constant in answers:
            with suppress(Undefined):
                measured = measure(scorer.metric, constant)
                found.append(Rival("majority" if rows.classes else "mean", name, measured))
    return found


def _constant_labels(learnt: Rows, rows: Rows) -> list[tuple[str, Rows]]:
    """Most labels are mostly no, which scores no F1 at all, so yes to all is a rival too."""
    shares = (learnt.actual == 1).sum(axis=0) / learnt.known.sum(axis=0).clip(1)
    chances = np.broadcast_to(shares, rows.actual.shape)
    answers = {"Always each label's commoner answer": chances > 0.5, "Always yes": chances >= 0}
    return [
        (name, replace(rows, predicted=said.astype(np.float64), probabilities=chances))
        for name, said in answers.items()
    ]


def _constant_answer(learnt: Rows, rows: Rows) -> tuple[str, Rows]:
    if not rows.classes:
        return "Always the mean", replace(rows, predicted=np.full(len(rows), learnt.actual.mean()))
    shares = np.bincount(learnt.actual.astype(np.intp), minlength=len(rows.classes)) / len(learnt)
    return f"Always “{rows.classes[shares.argmax()]}”", replace(
        rows,
        predicted=np.full(len(rows), float(shares.argmax())),
        probabilities=np.broadcast_to(shares, (len(rows), len(shares))),
    )


def list_baselines(
    scorer: Scorer, goal: Goal, baselines: Baselines, guesses: list[Rival], run: Measured | None
) -> tuple[Baseline, ...]:
    rivals, dev = list(guesses), scorer.on("dev")
    for kind in ("linear", "boosting"):
        said = baselines.predictions.get(kind)
        if said and (measured := dev.measure(said, baselines.classes)):
            rivals.append(Rival(kind, f"The {kind} baseline", measured))
    for system in goal.pinned:
        error = PartError(system.error, system.error, system.error)
        rivals.append(Rival("pinned", system.name, Measured(error, Draws.exactly(system.error))))
    return tuple(
        Baseline(
            rival.kind,
            rival.name,
            rival.measured.error,
            (rival.measured.draws - run.draws).estimate() if run else None,
        )
        for rival in rivals
    )


def check_limits(
    table: Table, goal: Goal, split: Split, outputs: Outputs, claims: Claims | None = None
) -> tuple[LimitCheck, ...]:
    if outputs.footprint:
        claims = None  # An uploaded model is measured here.

    def value_of(limit: Limit) -> float | None:
        if limit.metric:
            dev = Scorer.of(table, replace(goal, metric=limit.metric), split, ("dev",))
            error = dev.error(outputs.predictions, outputs.classes)
            return None if error is None else limit.metric.kind.score(error)
        if claims:
            return {"latency": claims.latency_ms, "size": claims.size_mb}.get(limit.kind)
        if outputs.footprint is None:
            return None
        return {
            "latency": outputs.footprint.latency_ms,
            "size": outputs.footprint.size_bytes / MB,
            "memory": outputs.footprint.memory_bytes / MB,
        }[limit.kind]

    def checked(limit: Limit) -> LimitCheck:
        check = check_limit(limit, value_of(limit))
        claimed = claims and not limit.metric and check.value is not None
        return replace(check, shown=f"{check.shown} (self-reported)") if claimed else check

    return tuple(map(checked, goal.limits))


def check_limit(limit: Limit, value: float | None) -> LimitCheck:
    if value is None:
        return LimitCheck(limit.title, None, None, "undefined" if limit.metric else "not measured")
    return LimitCheck(limit.title, limit.allows(value), value, limit.format(value))
