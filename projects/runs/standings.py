"""Ranks are worked out when a score changes and kept in columns, so that reading them is cheap."""

import msgspec
from django.db import connection

from diagnostics.ranking import Entry, rank_runs
from diagnostics.report import LimitCheck
from projects.datasets.models import Split
from projects.runs.models import Run
from projects.teams.models import Goal


def rerank(split_id: int, goal: Goal | None) -> None:
    """Call it with the project locked. Each split has its own dev set, and so its own ranks."""
    rows = list(
        Run.objects.filter(split=split_id)
        .order_by("number")
        .values_list(
            "pk",
            "rank",
            "place",
            "evaluation__goal",
            "evaluation__dev_error",
            "evaluation__stored_unmet",
        )
    )
    entries = [
        Entry(error, msgspec.convert(unmet, tuple[LimitCheck, ...]))
        if goal and scored_under == goal.pk
        else Entry(None)
        for *_, scored_under, error, unmet in rows
    ]
    moved = []
    for at, standing in enumerate(rank_runs(entries), start=1):
        pk, *before = rows[standing.position][:3]
        place = None if entries[standing.position].error is None else at
        if before != [standing.rank, place]:
            moved.append((standing.rank, place, pk))
    # A new leader moves every run, and `bulk_update` would hold the lock far longer.
    with connection.cursor() as cursor:
        cursor.executemany('UPDATE runs_run SET "rank" = %s, place = %s WHERE id = %s', moved)


def best_run(split: Split | None, goal: Goal | None) -> Run | None:
    """The top of the run table. If every run breaks a limit, it has no `rank`."""
    placed = Run.objects.filter(split=split, evaluation__goal=goal, place__isnull=False)
    return placed.in_full().best_first().first()
