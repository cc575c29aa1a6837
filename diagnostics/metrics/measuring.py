"""A metric's error on some rows, with its uncertainty by a Bayesian bootstrap of whole units."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from diagnostics.estimate import PartError
from diagnostics.goal import Metric
from diagnostics.metrics.counting import counting_sums
from diagnostics.metrics.draws import DRAWS, Draws, wilson
from diagnostics.metrics.losses import loss_sums
from diagnostics.metrics.ordering import ordering_sums
from diagnostics.metrics.rows import LUMPS, Floats, Rows, Sums, Undefined, deal_lumps


@dataclass(frozen=True)
class Measured:
    error: PartError
    draws: Draws

    @classmethod
    def of(cls, draws: Draws, n: int | None) -> "Measured":
        interval = draws.estimate()
        return cls(PartError(interval.value, interval.low, interval.high, n), draws)


def error_of(metric: Metric, rows: Rows) -> float:
    """The error alone, which is much cheaper than its interval. Raises Undefined."""
    values = [sums.value for _, sums in sums_by_group(metric, rows)]
    return max(values) if metric.over == "worst" else float(np.mean(values))


def measure(metric: Metric, rows: Rows) -> Measured:
    """Raises Undefined."""
    groups = sums_by_group(metric, rows)
    if len(groups) > 1:
        combine = _worst if metric.over == "worst" else _mean
        return Measured.of(combine(groups), len(rows))
    draws = _resample(*groups[0])
    if is_plain_proportion(metric, rows):
        interval = wilson(round(draws.value * len(rows)), len(rows))
        error = PartError(interval.value, interval.low, interval.high, len(rows))
        return Measured(error, replace(draws, value=error.value))
    return Measured.of(draws, len(rows))


def is_plain_proportion(metric: Metric, rows: Rows) -> bool:
    """Whether the error is a count of independent rows, for which exact methods exist."""
    plain = metric == Metric("accuracy") and rows.predicted is not None
    return plain and rows.unit_count == len(rows)


def sums_by_group(metric: Metric, rows: Rows) -> list[tuple[Rows, Sums]]:
    if not rows.weights.all():
        rows = rows.where(rows.weights > 0)
    if not len(rows):
        raise Undefined("no row counts towards it")
    if metric.group is None:
        return [_sums(metric, rows)]
    groups = []
    for group in np.unique(rows.groups):
        with suppress(Undefined):
            groups.append(_sums(metric, rows.where(rows.groups == group)))
    if not groups:
        raise Undefined(f"it has no value within any “{metric.group}”")
    return groups


def _sums(metric: Metric, rows: Rows) -> tuple[Rows, Sums]:
    if np.ptp(rows.units) == 0:
        # One unit cannot be resampled, so the interval describes that unit alone.
        singly = np.arange(len(rows))
        rows = replace(rows, units=singly, lumps=deal_lumps(singly))
    if metric.name in ("roc_auc", "average_precision"):
        return rows, ordering_sums(metric, rows)
    if metric.name in ("log_loss", "cost", "rmse", "mae", "r2", "loss"):
        return rows, loss_sums(metric, rows)
    return rows, counting_sums(metric, rows)


@cache
def _random_weights() -> Floats:
    """For each draw, a weight for every lump and a last one for the imagined row."""
    return np.random.default_rng(0).standard_exponential((DRAWS, LUMPS + 1))


def _resample(rows: Rows, sums: Sums, share: float = 1.0) -> Draws:
    weights, value = _random_weights(), sums.value
    totals = weights[:, :-1] @ sums.by_lump
    units = rows.unit_count
    grouped = units < len(rows)
    row = share * (rows.weights @ rows.weights) / rows.weights.sum()
    extra = weights[:, -1:] * row * (_clump(rows) if grouped and sums.stepwise else 1)
    hopeful, fearful = (sums.error(totals + extra * it) for it in (sums.right, sums.wrong))
    if not sums.stepwise:
        # Two models find the same rows hard, so in a difference the imagined row should cancel.
        hopeful = fearful = np.where(np.arange(DRAWS) % 2, hopeful, fearful)
    stretch = _student_stretch(units) if grouped or not sums.stepwise else 1.0
    hopeful, fearful = (
        np.clip(value + (draws - value) * stretch, 0, sums.ceiling) for draws in (hopeful, fearful)
    )
    return Draws(value, hopeful, fearful)


def _student_stretch(units: int) -> Floats:
    """With few units the spread is itself a guess. This turns normal tails into Student's."""
    freedom = min(max(units - 1, 1), LUMPS)
    return np.sqrt((freedom + 2) / np.random.default_rng(1).chisquare(freedom, DRAWS))


def _clump(rows: Rows) -> float:
    """How many mistakes arrive together, beyond what chance would put in one unit."""
    _, unit, sizes = np.unique(rows.units, return_inverse=True, return_counts=True)
    wrong = np.bincount(unit, rows.wrong)
    rate = wrong.sum() / len(rows)
    if rate in (0, 1):
        return float(np.median(sizes))
    surprise = (wrong - rate * sizes)[wrong > 0]
    return max(1.0, float(surprise @ surprise / (wrong.sum() * (1 - rate))))


def _mean(groups: list[tuple[Rows, Sums]]) -> Draws:
    each = [_resample(rows, sums, len(groups) ** -0.5) for rows, sums in groups]
    return Draws(
        float(np.mean([draws.value for draws in each])),
        np.mean([draws.hopeful for draws in each], axis=0),
        np.mean([draws.fearful for draws in each], axis=0),
    )


def _worst(groups: list[tuple[Rows, Sums]]) -> Draws:
    each = [_resample(rows, sums) for rows, sums in groups]
    worst = max(each, key=lambda draws: draws.value)
    # The group that looks worst is partly just the unluckiest of those that come close, so it
    # is allowed to recover by as much as any of them would.
    reach = worst.estimate().low
    close = [it for it in each if it.estimate().high >= reach and it.hopeful.std() > 0]
    luck = [(it.hopeful - it.value) / it.hopeful.std() * worst.hopeful.std() for it in close]
    hopeful = np.min([worst.hopeful, *(worst.value + swing for swing in luck)], axis=0)
    return Draws(worst.value, hopeful.clip(0), np.max([it.fearful for it in each], axis=0))
