"""Two runs on the same rows: which is better, and whether a treatment did what it promised."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from diagnostics.estimate import Estimate
from diagnostics.goal import Goal, Metric
from diagnostics.metrics.digits import format_gap
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.losses import row_losses
from diagnostics.metrics.measuring import is_plain_proportion
from diagnostics.predictions import Outputs
from diagnostics.report import Fault
from diagnostics.scoring import Scorer
from diagnostics.split import Part, Split
from diagnostics.table import Table
from diagnostics.verdict import RISK
from diagnostics.wording import GAP_TITLES

Outcome = Literal["better", "worse", "cannot tell"]


@dataclass(frozen=True)
class Comparison:
    """Everything speaks of the second run. `gain` is the first's dev error minus the second's."""

    outcome: Outcome
    sentence: str
    gain: Estimate | None = None
    p_value: float | None = None
    test: Literal["McNemar", "paired bootstrap"] = "paired bootstrap"
    # Dev row ids. For a quantity, those that came closer or strayed by more than a typical miss.
    fixed: tuple[int, ...] = ()
    broken: tuple[int, ...] = ()


@dataclass(frozen=True)
class Treatment:
    # "traded": the gap narrowed, but dev error did not follow.
    outcome: Literal["worked", "traded", "backfired", "cannot tell"]
    sentence: str
    # By how much the gap shrank.
    narrowed: Estimate | None
    dev: Comparison


def compare_runs(
    table: Table, goal: Goal, split: Split, first: Outputs, second: Outputs
) -> Comparison:
    return compare_on(Scorer.of(table, goal, split, ("dev",)), first, second)


def compare_on(scorer: Scorer, first: Outputs, second: Outputs) -> Comparison:
    """For many comparisons on the same rows, as in a sweep or an ablation."""
    both, metric = (
        scorer.covered_by(first.predictions).covered_by(second.predictions),
        scorer.metric,
    )
    gain = _gain(both, first, second)
    if gain is None:
        return Comparison("cannot tell", f"Cannot tell: {metric.title} is undefined for a run.")
    fixed, broken = _changed_rows(both, first, second)
    exact = is_plain_proportion(metric, both.rows(first.predictions, first.classes))
    p_value, interval = mcnemar(len(fixed), len(broken)) if exact else gain.p_value, gain.estimate()
    if interval.value == 0 and _same_answers(both, first, second):
        return Comparison(
            "cannot tell", "No difference: they agree on every dev row.", interval, 1.0
        )
    outcome: Outcome = "cannot tell"
    if p_value < RISK and (interval.above_zero or interval.below_zero):
        outcome = "better" if interval.value > 0 else "worse"
    size = format_gap(metric.name, unsigned(interval), interval=True)
    sentence = f"{outcome.capitalize()} by {size}."
    if outcome == "cannot tell":
        side = "behind" if interval.value < 0 else "ahead"
        sentence = f"Cannot tell: {side} by {size}, which could be luck."
    test: Literal["McNemar", "paired bootstrap"] = "McNemar" if exact else "paired bootstrap"
    return Comparison(outcome, sentence, interval, p_value, test, fixed, broken)


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided p-value that a changed row is as likely to go either way."""
    changed = fixed + broken
    steps = np.arange(1, min(fixed, broken) + 1)
    log_ways = np.cumsum(np.log([1.0, *((changed - steps + 1) / steps)]))
    return min(1.0, 2 * float(np.exp(log_ways - changed * math.log(2)).sum()))


def judge_treatment(
    table: Table, goal: Goal, split: Split, before: Outputs, after: Outputs, gap: Fault
) -> Treatment:
    """Whether `after` narrowed the gap that its advice aimed at, and what dev made of it."""
    both = (
        Scorer.of(table, goal, split).covered_by(before.predictions).covered_by(after.predictions)
    )
    dev, title = compare_on(both.on("dev"), before, after), GAP_TITLES[gap]
    held_out: Part = "train_dev" if "train_dev" in split.sizes else "dev"
    rungs: dict[Fault, tuple[Part, Part | None]] = {
        # The reference does not move, so bias narrows by as much as the training error falls.
        "bias": ("train", None),
        "variance": (held_out, "train"),
        "mismatch": ("dev", "train_dev"),
    }
    upper, lower = (
        _gain(both.on(part), before, after) if part else Draws.exactly(0) for part in rungs[gap]
    )
    # The reason alone, where the sentence has one after a colon.
    on_dev = f"On dev: {dev.sentence.partition(': ')[2] or dev.sentence.lower()}"
    if upper is None or lower is None:
        return Treatment("cannot tell", f"The {title} gap was not measured. {on_dev}", None, dev)
    narrowed = (upper - lower).estimate()
    size = format_gap(goal.metric.name, unsigned(narrowed), interval=True)
    subject, down, up = f"The {title} gap", "narrowed", "widened"
    if gap == "bias":
        # It can fall past the reference, and so by more than there was bias.
        subject, down, up = "Training error", "fell", "rose"
    moved = "did not clearly move"
    if narrowed.above_zero or narrowed.below_zero:
        moved = f"{down if narrowed.above_zero else up} by {size}"
    sentence = f"{subject} {moved}. {on_dev}"
    if dev.outcome == "better":
        return Treatment("worked", sentence, narrowed, dev)
    if dev.outcome == "worse" or narrowed.below_zero:
        return Treatment("backfired", sentence, narrowed, dev)
    return Treatment("traded" if narrowed.above_zero else "cannot tell", sentence, narrowed, dev)


def _gain(rows: Scorer, first: Outputs, second: Outputs) -> Draws | None:
    old, new = (rows.measure(run.predictions, run.classes) for run in (first, second))
    return old.draws - new.draws if old and new else None


def _changed_rows(
    both: Scorer, first: Outputs, second: Outputs
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Largest change first."""
    loss = Metric("accuracy" if both.labelled.classes else "mae")
    old, new = (row_losses(loss, both.rows(it.predictions, it.classes)) for it in (first, second))
    bar = 0 if both.labelled.classes else (old.mean() + new.mean()) / 2
    order = np.argsort(-np.abs(old - new), kind="stable")
    ids, change = both.ids[order], (old - new)[order]
    return tuple(ids[change > bar].tolist()), tuple(ids[change < -bar].tolist())


def _same_answers(both: Scorer, first: Outputs, second: Outputs) -> bool:
    old, new = (run.predictions.of(both.ids).values for run in (first, second))
    return first.classes == second.classes and np.array_equal(old, new)


def unsigned(change: Estimate) -> Estimate:
    return change if change.value >= 0 else Estimate(-change.value, -change.high, -change.low)
