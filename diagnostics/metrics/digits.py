"""Numbers as text, with only the digits that their intervals support."""

import math

from diagnostics.estimate import Estimate
from diagnostics.metrics.catalogue import METRICS


def format_error(metric: str, error: Estimate | float, *, interval: bool = False) -> str:
    """“8.0%”, or with its interval “8.0% (7.1% to 9.0%)”."""
    return _format(metric, error, "%", interval)


def format_score(metric: str, error: Estimate | float, *, interval: bool = False) -> str:
    """Takes an error and shows the metric as people quote it: 0.08 is an accuracy of “92.0%”."""
    score = METRICS[metric].score
    if isinstance(error, Estimate):
        low, high = sorted((score(error.low), score(error.high)))
        return _format(metric, Estimate(score(error.value), low, high), "%", interval)
    return _format(metric, score(error), "%", interval)


def format_gap(metric: str, gap: Estimate | float, *, interval: bool = False) -> str:
    """“1.2 points”, or with its interval “1.2 points (0.3 to 2.1)”."""
    return _format(metric, gap, " points", interval)


def format_step(
    metric: str, after: Estimate, before: Estimate, gap: Estimate
) -> tuple[str, str, str]:
    """Two errors and their gap, with a digit or two more where rounding would spoil the sum."""
    scale = 100 if METRICS[metric].percent else 1
    usual = max(_decimals(metric, it) for it in (after, before, gap))
    for decimals in range(usual, usual + 3):
        end, start, step = (round(it.value * scale, decimals) for it in (after, before, gap))
        if round(end - start, decimals) == step:
            break
    span = f" ({_span(metric, gap, '')})" if gap.high > gap.low else ""
    return (
        _number(metric, after.value, decimals, "%"),
        _number(metric, before.value, decimals, "%"),
        _number(metric, gap.value, decimals, " points") + span,
    )


def format_interval(metric: str, error: Estimate) -> str:
    """“7.1% to 9.0%”."""
    return _span(metric, error, "%")


def _format(metric: str, amount: Estimate | float, unit: str, interval: bool) -> str:
    value = amount.value if isinstance(amount, Estimate) else amount
    text = _number(metric, value, _decimals(metric, amount) if value else 0, unit)
    if interval and isinstance(amount, Estimate) and amount.high > amount.low:
        return f"{text} ({_span(metric, amount, '%' if unit == '%' else '')})"
    return text


def _span(metric: str, amount: Estimate, unit: str) -> str:
    decimals = _decimals(metric, amount)
    return " to ".join(
        _number(metric, end, decimals if end else 0, unit) for end in (amount.low, amount.high)
    )


def _number(metric: str, value: float, decimals: int, unit: str) -> str:
    percent = METRICS[metric].percent
    rounded = round(value * 100 if percent else value, decimals) + 0.0  # never "-0.0"
    digits = f"{rounded:,.{max(decimals, 0)}f}".replace("-", "−")
    if digits in ("1", "−1"):
        unit = unit.removesuffix("s")
    return digits + (unit if percent else "")


def _decimals(metric: str, amount: Estimate | float) -> int:
    percent = METRICS[metric].percent
    scale = 100 if percent else 1
    if isinstance(amount, Estimate) and amount.high > amount.low:
        # The last digit shown is worth between a thirtieth and a third of the margin.
        decimals = -math.floor(math.log10((amount.high - amount.low) / 2 * scale / 3))
        return min(max(decimals, 0), 3) if percent else min(decimals, 12)
    size = abs(amount.value if isinstance(amount, Estimate) else amount) * scale
    if size == 0:
        return 1
    if percent:
        return min(max(1, -math.floor(math.log10(size))), 3)
    return min(max(0, 2 - math.floor(math.log10(size))), 12)
