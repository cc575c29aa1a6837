"""The recorder's statements. `serving.traffic.models` describes the tables."""

import math
import time

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper

from diagnostics import limits
from diagnostics.drift.sampling import outranked
from serving.traffic.recording.counting import MINUTE, Counts
from serving.traffic.recording.pocket import HOUR, Parcel

DAY = 24 * HOUR
FORMAT = 1
ALL_TIME = 0
# How long counts of each span are kept. Those of all time stay.
KEPT_FOR = {MINUTE: 3 * HOUR, HOUR: limits.LIVE_DAYS * DAY}

_COUNT = """
    INSERT INTO traffic_count AS c
        (deployment_id, version, span, start, status, band, requests, predictions, seconds)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (deployment_id, span, start, version, status, band) DO UPDATE SET
        requests = c.requests + excluded.requests,
        predictions = c.predictions + excluded.predictions,
        seconds = c.seconds + excluded.seconds
"""
_ROW = """
    INSERT INTO traffic_keptrow (format, version_id, at, answer_id, place, priority, inputs, said)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
"""
_ANSWERS = """
    INSERT INTO traffic_answers (format, deployment_id, version_id, first, at, reach, replies)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
"""


def oldest_kept(keep_days: int) -> int:
    """On the hour, which is where a worker's lotteries start."""
    return math.ceil(time.time() / HOUR) * HOUR - keep_days * DAY


def write_counts(counts: Counts) -> None:
    lines = [
        (deployment, version, span, span and start // span * span, status, band, *sums)
        for (deployment, version, start, status, band), sums in counts.sums.items()
        for span in (*KEPT_FOR, ALL_TIME)
    ]
    with transaction.atomic(), connection.cursor() as cursor:
        # In one order for all workers, or two of them could deadlock.
        cursor.executemany(_COUNT, sorted(lines))


def lock_if_keeping(cursor: CursorWrapper, deployment: int) -> bool:
    """Holds the deployment's row, so that nothing is written after the team has turned this off."""
    cursor.execute(
        "UPDATE serving_deployment SET keep_days = keep_days WHERE id = %s AND keeps_requests",
        [deployment],
    )
    return bool(cursor.rowcount)


def write_parcel(parcel: Parcel, *, prune: bool) -> None:
    deployment, version = parcel.route.deployment_id, parcel.route.version_id
    with transaction.atomic(), connection.cursor() as cursor:
        if not lock_if_keeping(cursor, deployment):
            return
        cursor.executemany(_ROW, [(FORMAT, version, *row) for row in parcel.rows])
        if prune:
            _prune(cursor, version)
        if parcel.replies:
            _add_answers(cursor, parcel)


def newest_draws() -> dict[int, int]:
    """By version."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT version_id, MAX(id) FROM traffic_draw GROUP BY version_id")
        return dict(cursor.fetchall())


def expire() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT DISTINCT keep_days FROM serving_deployment")
        for (days,) in cursor.fetchall():
            versions = """
                SELECT v.id FROM serving_version v
                JOIN serving_deployment d ON d.id = v.deployment_id WHERE d.keep_days = %s
            """
            for table, moment in (("keptrow", "at"), ("answers", "first"), ("sentlabel", "at")):
                cursor.execute(
                    f"DELETE FROM traffic_{table} WHERE version_id IN ({versions})"
                    f" AND {moment} < %s",
                    [days, oldest_kept(days)],
                )
        for span, seconds in KEPT_FOR.items():
            cursor.execute(
                "DELETE FROM traffic_count WHERE span = %s AND start < %s",
                [span, int(time.time()) - seconds],
            )


def _prune(cursor: CursorWrapper, version: int) -> None:
    cursor.execute(
        "SELECT id, priority, draw_id FROM traffic_keptrow WHERE version_id = %s ORDER BY id",
        [version],
    )
    rows = cursor.fetchall()
    spare = [rows[at] for at in outranked([row[1] for row in rows], limits.LIVE_SAMPLE)]
    # What was drawn for labelling stays until it expires.
    cursor.executemany(
        "DELETE FROM traffic_keptrow WHERE id = %s", [[pk] for pk, _, draw in spare if not draw]
    )


def _add_answers(cursor: CursorWrapper, parcel: Parcel) -> None:
    deployment, version = parcel.route.deployment_id, parcel.route.version_id
    cursor.execute("SELECT MAX(reach) FROM traffic_answers WHERE deployment_id = %s", [deployment])
    reach = cursor.fetchone()[0] or 0
    for first, last, lines in parcel.replies:
        reach += len(lines)
        cursor.execute(_ANSWERS, [FORMAT, deployment, version, first, last, reach, lines])
    cursor.execute(
        "DELETE FROM traffic_answers WHERE deployment_id = %s AND reach <= %s",
        [deployment, reach - limits.LIVE_ANSWER_BYTES],
    )
