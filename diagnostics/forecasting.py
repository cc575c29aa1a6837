"""Where a learning curve is heading."""

import math

import numpy as np
from numpy.typing import ArrayLike

from diagnostics.errors import Refused
from diagnostics.metrics.rows import Floats

FEWEST_POINTS = 3
# A curve's early points follow another law than its late ones, so several tails are fitted.
TAILS = (3, 4, 6, 8)
EXPONENTS = np.geomspace(0.02, 2, 60)
# A forecast further out than this many times the data is not worth acting on.
FURTHEST = 100


def forecast(sizes: ArrayLike, errors: ArrayLike, at: float) -> tuple[float, float, float]:
    """The error expected with `at` training rows, and the low and high ends of an 80% band."""
    n, seen = _checked(sizes, errors)
    if not (math.isfinite(at) and at > 0):
        raise Refused("The size to forecast must be a number above zero.", field="at")
    if at <= n[-1]:
        value = float(np.interp(math.log(at), np.log(n), seen))
        return value, max(value - _wobble(n, seen), 0.0), value + _wobble(n, seen)
    ahead = np.array([_power_law(n[-tail:], seen[-tail:], at) for tail in TAILS])
    value = float(np.median(ahead))
    # The doubts: the fall itself, the fits' disagreement, noise, a late rise, and a new regime.
    # Their weights make the band hold about 80% of real curves; docs/method.md has the check.
    doublings = math.log2(at / n[-1])
    doubts = (
        0.6 * (seen[-1] - value),
        0.5 * np.ptp(ahead),
        _wobble(n, seen) * math.sqrt(1 + doublings),
        0.7 * max(seen[-1] - seen[-3], 0) * doublings,
        0.02 * value * doublings,
    )
    reach = math.hypot(*doubts)
    return value, max(value - reach, 0.0), value + reach


def rows_needed(sizes: ArrayLike, errors: ArrayLike, target: float) -> int | None:
    """About how many training rows would bring the error to `target`. None: not by data alone."""
    n, seen = _checked(sizes, errors)
    if seen[-1] <= target:
        return int(n[-1])
    for size in n[-1] * np.geomspace(1.05, FURTHEST, 50):
        if forecast(n, seen, size)[0] <= target:
            step = 10 ** max(int(math.log10(size)) - 1, 0)
            return int(math.ceil(size / step) * step)
    return None


def _power_law(n: Floats, errors: Floats, at: float) -> float:
    """Fits a + b * n^-c with a, b >= 0, and carries its fall on from the last point."""
    x = (n / n[-1]) ** -EXPONENTS[:, None]
    centred = x - x.mean(axis=1, keepdims=True)
    b = (centred @ errors / (centred**2).sum(axis=1)).clip(0)
    a = errors.mean() - b * x.mean(axis=1)
    b = np.where(a < 0, x @ errors / (x**2).sum(axis=1), b)
    best = ((a.clip(0)[:, None] + b[:, None] * x - errors) ** 2).sum(axis=1).argmin()
    fall = b[best] * (1 - (at / n[-1]) ** -EXPONENTS[best])
    return max(float(errors[-1] - fall), 0.0)


def _wobble(n: Floats, errors: Floats) -> float:
    """How far the latest points lie from the line between their neighbours."""
    x, y = np.log(n[-6:]), errors[-6:]
    between = y[:-2] + (y[2:] - y[:-2]) * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    return float(np.abs(y[1:-1] - between).mean())


def _checked(sizes: ArrayLike, errors: ArrayLike) -> tuple[Floats, Floats]:
    """In order of size, with repeats of a size averaged."""
    try:
        n, seen = np.asarray(sizes, np.float64), np.asarray(errors, np.float64)
    except (TypeError, ValueError):
        raise Refused("Sizes and errors must be lists of numbers.", field="sizes") from None
    if n.ndim != 1 or n.shape != seen.shape:
        raise Refused("Give one error for each size.", field="errors")
    if not (np.isfinite(n) & (n > 0)).all():
        raise Refused("Every size must be a number above zero.", field="sizes")
    if not (np.isfinite(seen) & (seen >= 0)).all():
        raise Refused("Every error must be a number of zero or more.", field="errors")
    n, position, repeats = np.unique(n, return_inverse=True, return_counts=True)
    if len(n) < FEWEST_POINTS:
        raise Refused(f"A forecast needs at least {FEWEST_POINTS} different sizes.", field="sizes")
    return n, np.bincount(position, seen) / repeats
