from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Told the share of the work done, from 0 to 1, and what is happening now."""


def silent(share: float, stage: str) -> None:
    """The default, for callers that show no progress."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Lets one step count from 0 to 1 while it fills only its own stretch of the whole."""
    return lambda share, stage: progress(start + share * (end - start), stage)
