"""A run's learning curve: its points, its shape in words, and what more data would buy."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from diagnostics.estimate import Estimate
from diagnostics.forecasting import FEWEST_POINTS, FURTHEST, forecast, rows_needed
from diagnostics.gaps import Ladder
from diagnostics.goal import Metric
from diagnostics.metrics.digits import format_error
from diagnostics.predictions import Outputs
from diagnostics.report import Curve, CurveForecast, CurvePoint, Errors, Fault
from diagnostics.scoring import Scorer
from diagnostics.verdict import MATTERS, Judgement

TIMES = (2, 4, 10)
# The width of an 80% band over that of a 95% interval.
BAND_TO_INTERVAL = 0.654
# With a margin above this share of the dev error, a curve's shape is mostly luck.
TOO_NOISY = 0.4


def learning_curve(
    scorer: Scorer, outputs: Outputs, judgement: Judgement, ladder: Ladder
) -> Curve | None:
    train, dev, points = scorer.on("train"), scorer.on("dev"), []
    for size, fits in groupby(sorted(outputs.curve, key=lambda it: it.size), lambda it: it.size):
        pairs = [
            (train.error(fit.seen, outputs.classes), dev.error(fit.held_out, outputs.classes))
            for fit in fits
        ]
        # A small subset may lack a class, which leaves some metrics undefined there.
        if defined := [pair for pair in pairs if None not in pair]:
            own, new = zip(*defined, strict=True)
            bands = (min(own), max(own), min(new), max(new))
            points.append(CurvePoint(size, fmean(own), fmean(new), *bands))
    if not points:
        return None
    errors = ladder.errors(None)
    if errors.train:
        # The fits are scored on a sample of their rows, but for the last one all are at hand.
        whole = errors.train.value
        points[-1] = replace(points[-1], train=whole, train_low=whole, train_high=whole)
    # The curve is measured on dev, so its floor is what people reach on data like dev's.
    stated = ladder.dev_reference if judgement.has_stated_floor else None
    reference = stated.draws.value if stated else None
    return read_curve(scorer.metric, points, reference, errors, judgement.faults)


def read_curve(
    metric: Metric,
    points: Sequence[CurvePoint],
    reference: float | None,
    errors: Errors | None = None,
    faults: tuple[Fault, ...] = (),
) -> Curve:
    """`errors` and `faults` are the run's own, which the reading must not contradict."""
    own, unseen = (errors.train, errors.dev) if errors else (None, None)
    # The margin that all points share, from being measured on one dev set.
    margin = (unseen.high - unseen.low) / 2 if unseen else 0.0
    noise = margin * BAND_TO_INTERVAL
    if len(points) < FEWEST_POINTS:
        return Curve(tuple(points), (), "There are too few sizes to read a shape or to forecast.")
    sizes, last = [it.size for it in points], points[-1]
    train, dev = [it.train for it in points], [it.dev for it in points]
    ceiling = 1.0 if metric.kind.is_score and metric.name != "r2" else math.inf
    ahead = []
    for size in (times * last.size for times in TIMES):
        value, low, high = forecast(sizes, dev, size)
        # Dev error stays above both the training error and Bayes error.
        floor = min(max(forecast(sizes, train, size)[0], reference or 0), last.dev)
        reach, value = math.hypot(high - value, noise), max(value, floor)
        band = max(value - reach, floor - noise, 0), min(value + reach, ceiling)
        ahead.append(CurveForecast(size, value, *band))
    if noise > TOO_NOISY * last.dev:
        reading = "Dev has too few rows to show the curve's shape: trust no more than the band."
        return Curve(tuple(points), tuple(ahead), reading)
    if "variance" in faults and _have_met(last):
        reading = (
            "These dev rows do not show the overfitting that the verdict found on other unseen "
            "rows, so this curve cannot say what more rows would buy."
        )
        return Curve(tuple(points), tuple(ahead), reading)
    # The reference itself is only ever approached, so the aim is a gap too small to matter.
    aim = last.dev * (1 - MATTERS) if reference is None else reference / (1 - MATTERS)
    for_dev, for_train = (rows_needed(sizes, line, aim) for line in (dev, train))
    needed = for_dev if last.dev <= aim else for_dev and for_train and max(for_dev, for_train)
    # A figure that rests on dev's has no more digits than dev's.
    later, aimed = (Estimate(it, it - margin, it + margin) for it in (ahead[1].dev, aim))
    *quoted, goal = (
        format_error(metric.name, it)
        for it in (own or last.train, unseen or last.dev, later, aimed)
    )
    shape = _shape(last, ahead[1], quoted, "mismatch" in faults)
    goal += " (a tenth less error)" if reference is None else " (close to the reference)"
    # `low` and `floor` are those of the furthest forecast.
    if needed is None and max(low, floor) <= aim:
        reading = f"{shape} The curve cannot say whether more rows would reach {goal}."
        return Curve(tuple(points), tuple(ahead), reading)
    outlook = _outlook(goal, needed) if last.dev > aim else "There is little left to win."
    return Curve(tuple(points), tuple(ahead), f"{shape} {outlook}", aim, needed)


def more_data_helps(curve: Curve) -> bool:
    """Whether four times the rows is expected to win back an amount that matters."""
    return bool(curve.forecast) and _falls(curve.points[-1], curve.forecast[1])


def _falls(last: CurvePoint, ahead: CurveForecast) -> bool:
    return last.dev - ahead.dev >= MATTERS * last.dev > 0


def _have_met(last: CurvePoint) -> bool:
    return last.dev - last.train <= MATTERS * last.dev


def _shape(last: CurvePoint, ahead: CurveForecast, quoted: Sequence[str], mismatch: bool) -> str:
    train, dev, later = quoted
    outlook = f"four times the rows should give about {later}"
    if _have_met(last):
        if _falls(last, ahead):
            return f"The curves are close (train {train}, dev {dev}) but both falling: {outlook}."
        return (
            f"The curves have met (train {train}, dev {dev}), so more rows will not help this "
            "model. Only one that fits its training rows better can gain."
        )
    gap = f"A gap remains between train ({train}) and dev ({dev})"
    if _falls(last, ahead):
        return f"{gap}, and dev error is still falling: {outlook}."
    flat = f"{gap}, but dev error is falling slowly if at all: {outlook}."
    return f"{flat} Rows like dev's would help more than more of the same." if mismatch else flat


def _outlook(shown: str, needed: int | None) -> str:
    if needed is None:
        return f"It will not reach {shown} by data alone, even with {FURTHEST} times the rows."
    return f"Reaching {shown} would take about {needed:,} training rows."
