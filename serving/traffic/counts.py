"""A deployment's requests over time."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from serving.models import Deployment
from serving.traffic.models import Count
from serving.traffic.recording.counting import BANDS, MINUTE
from serving.traffic.recording.pocket import HOUR
from serving.traffic.recording.writing import DAY

REASONS = {
    400: "bad input",
    401: "wrong key",
    403: "stopped or not allowed",
    413: "too large",
    429: "over the rate limit",
    500: "server fault",
    503: "unavailable",
}


@dataclass(frozen=True)
class Period:
    title: str
    unit: str
    step: int
    steps: int


PERIODS = {
    "hour": Period("the last hour", "Minutes", MINUTE, 60),
    "day": Period("the last 24 hours", "Hours", HOUR, 24),
    "month": Period("the last 30 days", "Days", DAY, 30),
}


@dataclass(frozen=True)
class Slice:
    """Latency is that of answered requests, as the upper end of its band."""

    start: int
    answered: int
    predictions: int
    refused: dict[int, int]
    median_ms: float | None
    p99_ms: float | None

    @property
    def reasons(self) -> dict[str, int]:
        ordered = sorted(self.refused.items(), key=lambda pair: -pair[1])
        return {f"{REASONS.get(status, 'other')} ({status})": n for status, n in ordered}


@dataclass(frozen=True)
class Traffic:
    period: Period
    total: Slice
    # Oldest first. The last is under way.
    slices: list[Slice]


def traffic_of(deployment: Deployment, period: Period) -> Traffic:
    step = period.step
    first = (int(time.time()) // step - period.steps + 1) * step
    counts = list(
        Count.objects.filter(deployment_id=deployment.pk, span=min(step, HOUR), start__gte=first)
    )
    by_start = defaultdict(list)
    for count in counts:
        by_start[count.start // step * step].append(count)
    starts = range(first, first + period.steps * step, step)
    return Traffic(period, _slice(first, counts), [_slice(at, by_start[at]) for at in starts])


def _slice(start: int, counts: list[Count]) -> Slice:
    bands, refused = Counter[int](), Counter[int]()
    for count in counts:
        if count.status == 200:
            bands[count.band] += count.requests
        else:
            refused[count.status] += count.requests
    predictions = sum(count.predictions for count in counts)
    median, p99 = _quantile(bands, 0.5), _quantile(bands, 0.99)
    return Slice(start, bands.total(), predictions, dict(refused), median, p99)


def _quantile(bands: Mapping[int, int], share: float) -> float | None:
    left = share * sum(bands.values())
    for band in sorted(bands):
        if (left := left - bands[band]) <= 0:
            # The last band has no end, but the server gives up on a request after two minutes.
            return round(1000 * (*BANDS, 120)[band], 1)
    return None
