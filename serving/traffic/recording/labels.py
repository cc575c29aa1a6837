"""POST /labels, beside /predict and under the same key: an app tells what was true."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import Error, connection
from django.http import HttpResponse, JsonResponse
from rest_framework.request import Request

from diagnostics import limits
from diagnostics.drift.labelled import Label, check_label
from diagnostics.errors import Refused
from diagnostics.target import Target
from serving.predict import body, views
from serving.predict.door import Unavailable
from serving.predict.routes import Route
from serving.traffic.recording.matching import NOT_KEEPING, keep_labels

SHAPE = 'Send JSON like {"id": "the answer\'s id", "labels": [one for each of its rows]}.'
PATIENCE_SECONDS = 1.0


class _Body(msgspec.Struct):
    id: str
    labels: list[Any]


class _Turns:
    """One write at a time, so that a database which hangs holds only one of a worker's threads."""

    def __init__(self) -> None:
        self._lock, self._began = threading.Lock(), 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        later = Unavailable("Labels cannot be stored just now. Try again shortly.")
        stuck = self._lock.locked() and time.monotonic() > self._began + PATIENCE_SECONDS
        if stuck or not self._lock.acquire(timeout=PATIENCE_SECONDS):
            raise later
        self._began = time.monotonic()
        try:
            yield
        except Error as error:
            raise later from error
        finally:
            connection.close()
            self._lock.release()


_turns = _Turns()


class Labels(views.Predict):
    counted = False

    def post(self, request: Request, slug: str) -> HttpResponse:
        route = request.auth
        assert isinstance(route, Route)
        if not route.keeps_requests:
            raise Refused(NOT_KEEPING)
        data = body.read_bytes(request._request)
        with views.door.admit(route) as predictor:
            answer_id, labels = _read(data, predictor.target)
        with _turns.taken():
            keep_labels(route, answer_id, labels)
        return JsonResponse({"kept": sum(label is not None for label in labels)})


def _read(data: bytes, target: Target) -> tuple[str, list[Label | None]]:
    try:
        sent = msgspec.json.decode(data, type=_Body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refused(f"{error}. {SHAPE}", field="labels") from error
    if not re.fullmatch("[0-9a-f]{24}", sent.id):
        raise Refused("This is not an id that /predict gives. Send it unchanged.", field="id")
    if len(sent.labels) > limits.PREDICT_ROWS:
        raise body.TooLarge(f"An answer has at most {limits.PREDICT_ROWS:,} rows.", field="labels")
    labels: list[Label | None] = []
    for place, label in enumerate(sent.labels):
        try:
            labels.append(None if label is None else check_label(target, label))
        except Refused as refusal:
            raise Refused(f"Label {place}: {refusal.message}", field=f"labels[{place}]") from None
    return sent.id, labels
