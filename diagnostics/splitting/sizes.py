"""How large dev and test should be, and what that size can tell apart."""

import math
from dataclasses import dataclass

# Dev and test each take a fifth of a small table. Past this many rows they grow more slowly,
# along the power law that reaches 1% at a million.
SMALL_TABLE = 10_000
GROWTH = math.log(5) / math.log(100)

# The share of rows that one of two similar models gets right and the other wrong.
DISAGREEMENT = 0.1


@dataclass(frozen=True)
class Proposal:
    train: int
    dev: int
    test: int
    sentence: str


def propose_sizes(rows: int) -> Proposal:
    held = round(min(rows, SMALL_TABLE * (rows / SMALL_TABLE) ** GROWTH) / 5)
    return Proposal(rows - 2 * held, held, held, what_dev_buys(held))


def resolution(dev_rows: int) -> float:
    """Half the 95% interval of the difference between two error rates on the same rows."""
    return 1.96 * math.sqrt(DISAGREEMENT / dev_rows)


def what_dev_buys(dev_rows: int) -> str:
    if dev_rows < 10:
        return "With fewer than 10 dev rows, no two models can be told apart."
    points = 100 * resolution(dev_rows)
    about = f"{points:.0f}" if points >= 3 else f"{round(points, 1 if points >= 0.1 else 2):g}"
    return (
        f"With {dev_rows:,} dev rows, models closer than about {about} "
        f"{'point' if about == '1' else 'points'} cannot be told apart."
    )
