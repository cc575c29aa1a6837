"""Runs in order of a goal: the lowest dev error among those that meet every limit."""

from collections.abc import Sequence
from dataclasses import dataclass

from diagnostics.report import LimitCheck, Report


@dataclass(frozen=True)
class Entry:
    """One run's dev error and limits. Only runs with the same dev set and goal may be ranked."""

    error: float | None
    limits: tuple[LimitCheck, ...] = ()

    @classmethod
    def of(cls, report: Report | None) -> "Entry":
        if report is None:
            return cls(None)
        return cls(report.errors.dev.value if report.errors.dev else None, report.limits)


@dataclass(frozen=True)
class Standing:
    # Where the run was in the list that was ranked.
    position: int
    # None for a run that is unscored, or not shown to meet every limit.
    rank: int | None
    unmet: tuple[LimitCheck, ...]


def rank_runs(entries: Sequence[Entry]) -> list[Standing]:
    """Best first, then runs outside a limit, then unscored ones. Pass them earliest first:
    equal errors share a rank and keep that order."""
    unmet = [tuple(limit for limit in entry.limits if not limit.met) for entry in entries]
    # Rounded so that the order of a sum cannot break a tie.
    keys = [
        (2, 0.0) if entry.error is None else (int(bool(broken)), float(f"{entry.error:.12g}"))
        for entry, broken in zip(entries, unmet, strict=True)
    ]
    ranks: dict[tuple[int, float], int] = {}
    standings = []
    for place, at in enumerate(sorted(range(len(entries)), key=keys.__getitem__), start=1):
        rank = ranks.setdefault(keys[at], place) if keys[at][0] == 0 else None
        standings.append(Standing(at, rank, unmet[at]))
    return standings
