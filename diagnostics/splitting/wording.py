"""Small pieces of the sentences in notes and findings."""

from collections.abc import Sequence

SHOWN = 5


def counted(count: float, noun: str = "row") -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    if len(items) > SHOWN + 1:
        items = [*items[:SHOWN], f"{len(items) - SHOWN:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def quoted(names: Sequence[str]) -> str:
    return listed([f"“{name}”" for name in names])
