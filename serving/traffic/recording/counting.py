"""Requests counted by minute, status and speed, in a form that adds up across workers."""

from bisect import bisect_left

from serving.predict.routes import Route

MINUTE = 60
# The upper ends of the bands of latency, in seconds. One more band takes all that is slower.
BANDS = tuple(float(f"{step}e{power}") for power in range(-4, 1) for step in (1, 2, 5))
MOST_KEYS = 20_000
# Stands for the deployment and version of a request to an address that has none.
NOWHERE = (0, 0)

# The deployment, its version, the start of the minute, the status and the band.
Key = tuple[int, int, int, int, int]


class Counts:
    """For each key: requests, rows and seconds."""

    def __init__(self) -> None:
        self.sums: dict[Key, list[float]] = {}

    def count(self, route: Route | None, at: float, status: int, rows: int, seconds: float) -> None:
        where = (route.deployment_id, route.version) if route else NOWHERE
        key = (*where, int(at) // MINUTE * MINUTE, status, bisect_left(BANDS, seconds))
        self._add(key, 1, rows, seconds)

    def take_back(self, unwritten: "Counts") -> None:
        """In a long outage the minutes are given up, and only the totals kept."""
        too_many = len(unwritten.sums) > MOST_KEYS
        for (deployment, version, start, status, band), sums in unwritten.sums.items():
            self._add((deployment, version, 0 if too_many else start, status, band), *sums)

    def _add(self, key: Key, requests: float, rows: float, seconds: float) -> None:
        if (sums := self.sums.get(key)) is None:
            sums = self.sums[key] = [0, 0, 0.0]
        sums[0] += requests
        sums[1] += rows
        sums[2] += seconds
