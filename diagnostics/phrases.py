"""The small pieces that notes, findings and refusals are made of."""

from collections.abc import Iterable, Sequence

SHOWN = 5


def counted(number: float, noun: str = "row") -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object]) -> str:
    # "And 1 more" would be as long as the item itself.
    if len(items) > SHOWN + 1:
        items = [*items[:SHOWN], f"{len(items) - SHOWN:,} more"]
    shown = [str(item) for item in items]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(*texts: str) -> str:
    short = [text if len(text) <= 60 else text[:59] + "…" for text in texts]
    return listed([f"“{text}”" for text in short]).replace("\0", " ")


def some(items: Iterable[object]) -> str:
    """For ids and cells, which may be numbers or text."""
    return listed([quoted(it) if isinstance(it, str) else it for it in items])


def lines(numbers: Sequence[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {listed(numbers)}"
