"""Joins the labels that apps send to the answers that they are about."""

import time
from collections.abc import Sequence
from typing import Any

import msgspec
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper

from diagnostics import limits
from diagnostics.errors import Refused
from serving.predict.routes import Route
from serving.traffic.recording.pocket import as_text
from serving.traffic.recording.writing import FORMAT, lock_if_keeping

# An answer this young may still be in the memory of the worker that gave it.
UNWRITTEN_SECONDS = 60
NOT_KEEPING = "This deployment keeps no requests, so a label has nothing to match."

_LABEL = """
    INSERT INTO traffic_sentlabel
        (format, deployment_id, version_id, at, answer_id, place, label, said)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (deployment_id, answer_id, place) DO UPDATE SET label = excluded.label
"""


class Reply(msgspec.Struct):
    predictions: list[Any]
    probabilities: list[list[float]] | None = None

    def said(self, place: int) -> str:
        return as_text([self.predictions[place], self.probabilities and self.probabilities[place]])


def second_of(answer_id: str) -> int:
    return int(answer_id, 16) >> 64


def keep_labels(route: Route, answer_id: str, labels: Sequence[object]) -> None:
    """`labels` has one for each row of the request. None is one that the app does not know."""
    deployment, at = route.deployment_id, second_of(answer_id)
    with transaction.atomic(), connection.cursor() as cursor:
        if not lock_if_keeping(cursor, deployment):
            raise Refused(NOT_KEEPING)
        version, reply = _find(cursor, deployment, answer_id) or (route.version_id, None)
        if reply is None and abs(time.time() - at) > UNWRITTEN_SECONDS:
            raise Refused(
                "This deployment gave no answer with that id, or no longer keeps it.", field="id"
            )
        if reply and len(reply.predictions) != len(labels):
            raise Refused(
                f"Send one label for each row: that request had {len(reply.predictions):,}, and "
                f"this has {len(labels):,}. Use null for a label that you do not know.",
                field="labels",
            )
        key = (FORMAT, deployment, version, at, answer_id)
        lines = [
            (*key, place, as_text(label), reply.said(place) if reply else None)
            for place, label in enumerate(labels)
            if label is not None
        ]
        cursor.executemany(_LABEL, lines)
        cursor.execute(
            "DELETE FROM traffic_sentlabel WHERE deployment_id = %s AND id <= (SELECT id FROM"
            " traffic_sentlabel WHERE deployment_id = %s ORDER BY id DESC LIMIT 1 OFFSET %s)",
            [deployment, deployment, limits.LIVE_SENT_LABELS],
        )


def match_waiting(deployment: int) -> None:
    """For labels that came before their answer was written."""
    waiting = "FROM traffic_sentlabel WHERE deployment_id = %s AND said IS NULL"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id, answer_id, place {waiting} ORDER BY answer_id", [deployment])
        labels, matches, chunks = cursor.fetchall(), [], dict[int, list[tuple[int, bytes]]]()
        if not labels:
            return
        found, last = None, ""
        for pk, answer_id, place in labels:
            if answer_id != last:
                found, last = _find(cursor, deployment, answer_id, chunks), answer_id
            if found and place < len(found[1].predictions):
                matches.append((found[0], found[1].said(place), pk))
        with transaction.atomic():
            lock_if_keeping(cursor, deployment)
            cursor.executemany(
                "UPDATE traffic_sentlabel SET version_id = %s, said = %s WHERE id = %s", matches
            )
            # Long enough for a worker that an outage has kept from writing.
            hopeless = time.time() - 10 * UNWRITTEN_SECONDS
            cursor.execute(f"DELETE {waiting} AND at < %s", [deployment, hopeless])


def _find(
    cursor: CursorWrapper,
    deployment: int,
    answer_id: str,
    read: dict[int, list[tuple[int, bytes]]] | None = None,
) -> tuple[int, Reply] | None:
    """The answer and its version. `read` holds the last second that was read."""
    second, read = second_of(answer_id), {} if read is None else read
    if second not in read:
        # The id is made a moment before the answer is recorded.
        cursor.execute(
            "SELECT version_id, replies FROM traffic_answers"
            " WHERE deployment_id = %s AND first <= %s AND at >= %s",
            [deployment, second + UNWRITTEN_SECONDS // 10, second],
        )
        read.clear()
        read[second] = [(version, bytes(replies)) for version, replies in cursor.fetchall()]
    for version, replies in read[second]:
        if (at := replies.find(f'"id":"{answer_id}"'.encode())) >= 0:
            start, end = replies.rfind(b"\n", 0, at) + 1, replies.find(b"\n", at)
            line = replies[start : end if end >= 0 else None]
            return version, msgspec.json.decode(line, type=Reply)
    return None
