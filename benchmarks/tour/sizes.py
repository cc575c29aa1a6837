from typing import NamedTuple


class Size(NamedTuple):
    """All but `teams` are of the one team whose pages are visited."""

    rows: int
    runs: int
    teams: int
    tallies: int
    marked_examples: int
    data_versions: int
    deployed_versions: int
    hours_of_traffic: int
    kept_requests: int


USUAL = Size(10_000, 30, 10, 2, 80, 2, 2, 72, 300)
SIZES = {"usual": USUAL, "tenfold": Size(*(10 * each for each in USUAL))}
