"""The small pieces that notes are made of."""

from collections.abc import Sequence

SHOWN = 5


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object]) -> str:
    shown = [str(item) for item in items[:SHOWN]]
    if len(items) > SHOWN:
        shown.append(f"{len(items) - SHOWN:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(*texts: str) -> str:
    short = [text if len(text) <= 60 else text[:59] + "…" for text in texts]
    return listed([f"“{text}”" for text in short]).replace("\0", " ")


def lines(numbers: Sequence[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {listed(numbers)}"
