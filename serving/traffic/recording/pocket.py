"""What one worker holds of one version's traffic between two writes."""

import base64
import logging
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.drift.sampling import RECENT_ONLY, Lottery
from diagnostics.predictor import Answer, cells
from serving.predict.routes import Route

HOUR = 3_600
# What Python spends on a request besides its bytes.
OVERHEAD_BYTES = 1_000
RECENT_BYTES = limits.MB

log = logging.getLogger(__name__)


class Served(NamedTuple):
    route: Route
    id: str
    at: float
    seconds: float
    inputs: tuple[Column, ...]
    # JSON. Whatever else the client sent has been turned into it.
    body: bytes
    answer: Answer
    reply: bytes

    @property
    def size(self) -> int:
        return len(self.body) + len(self.reply) + OVERHEAD_BYTES


class Row(NamedTuple):
    at: float
    answer_id: str
    place: int
    priority: float
    inputs: str
    said: str


class Replies(NamedTuple):
    """Answers as they were sent, one a line, and the seconds that they span."""

    first: int
    last: int
    lines: bytes


@dataclass(frozen=True)
class Parcel:
    """Ready to be written."""

    route: Route
    rows: list[Row]
    # In pieces, because joining and writing megabytes at once would hold them three times over.
    replies: list[Replies]

    @property
    def size(self) -> int:
        replies = sum(len(it.lines) for it in self.replies)
        return replies + sum(map(_size, self.rows)) + OVERHEAD_BYTES


class _Body(msgspec.Struct):
    rows: list[msgspec.Raw]


_body = msgspec.json.Decoder(_Body)
_cells = msgspec.json.Decoder(dict[str, msgspec.Raw])


class Pocket:
    def __init__(self, route: Route, random: np.random.Generator) -> None:
        self.route, self._random = route, random
        self._hour = 0
        self._rows: list[Row] = []
        self.restart_lottery()
        self._recent: deque[Served] = deque()
        self._replies: deque[Replies] = deque()
        self._row_bytes = self._recent_bytes = self._reply_bytes = 0

    @property
    def size(self) -> int:
        return self._row_bytes + self._recent_bytes + self._reply_bytes

    @property
    def is_stale(self) -> bool:
        return not self.size and self._hour < time.time() // HOUR

    def restart_lottery(self) -> None:
        """A period can have a sample of its own only if it starts at such a moment."""
        self._lottery = Lottery(limits.LIVE_SAMPLE, self._random)
        self._carried = len(self._rows)

    def add(self, served: Sequence[Served]) -> None:
        if (hour := int(served[0].at // HOUR)) > self._hour:
            self._hour = hour
            self.restart_lottery()
        self._sample(served)
        for each in served[-limits.LIVE_RECENT :]:
            self._recent.append(each)
            self._recent_bytes += each.size
        while len(self._recent) > limits.LIVE_RECENT or (
            self._recent_bytes > RECENT_BYTES and len(self._recent) > 1
        ):
            self._recent_bytes -= self._recent.popleft().size
        if fitting := [it for it in served if len(it.reply) <= limits.LIVE_ANSWER_BYTES]:
            times, lines = [it.at for it in fitting], b"\n".join(it.reply for it in fitting)
            self._replies.append(Replies(int(min(times)), int(max(times)), lines))
            self._reply_bytes += len(lines)
        while self._reply_bytes > limits.LIVE_ANSWER_BYTES and len(self._replies) > 1:
            self._reply_bytes -= len(self._replies.popleft().lines)

    def empty(self) -> Parcel:
        """Every recent request gives a row, so that a sudden change shows at once."""
        rows, sampled = self._rows, {row.answer_id for row in self._rows}
        for each in self._recent:
            if each.id not in sampled:
                place = int(self._random.integers(len(each.answer.predictions)))
                rows += _rows_of(each, [(place, RECENT_ONLY)])
        replies = list(self._replies)
        self._rows, self._carried = [], 0
        self._recent.clear()
        self._replies.clear()
        self._row_bytes = self._recent_bytes = self._reply_bytes = 0
        return Parcel(self.route, sorted(rows), replies)

    def _sample(self, served: Sequence[Served]) -> None:
        starts = np.cumsum([0, *(len(each.answer.predictions) for each in served)])
        places, priorities = self._lottery.offer(int(starts[-1]))
        if not len(places):
            return
        requests = np.searchsorted(starts, places, side="right") - 1
        won: dict[int, list[tuple[int, float]]] = {}
        within = (places - starts[requests]).tolist()
        for request, place, priority in zip(
            requests.tolist(), within, priorities.tolist(), strict=True
        ):
            won.setdefault(request, []).append((place, priority))
        for request, picks in won.items():
            rows = _rows_of(served[request], picks)
            self._rows += rows
            self._row_bytes += sum(map(_size, rows))
        if len(self._rows) - self._carried > limits.LIVE_SAMPLE * 1.5:
            # Rows carried from an earlier lottery answer to that one's bar, not to this.
            bar, ours = self._lottery.bar, self._rows[self._carried :]
            self._rows[self._carried :] = [row for row in ours if row.priority <= bar]
            self._row_bytes = sum(map(_size, self._rows))


def _rows_of(served: Served, picks: list[tuple[int, float]]) -> list[Row]:
    try:
        return _decoded(served, picks)
    except Exception:  # One request that cannot be read again must not cost the others theirs.
        log.exception("Cannot keep a row of answer %s.", served.id)
        return []


def _decoded(served: Served, picks: list[tuple[int, float]]) -> list[Row]:
    """Only the columns that the model reads are kept."""
    sent = _body.decode(served.body).rows
    answer, rows = served.answer, []
    for place, priority in picks:
        row = _cells.decode(sent[place])
        inputs = {column.name: _kept(column, row[column.name]) for column in served.inputs}
        shares = None if answer.probabilities is None else answer.probabilities[place].tolist()
        said = [answer.predictions[place], shares]
        rows.append(Row(served.at, served.id, place, priority, as_text(inputs), as_text(said)))
    return rows


def _kept(column: Column, cell: msgspec.Raw) -> object:
    if column.type != "image" and len(cell) <= limits.LIVE_CHARACTERS:
        return cell
    value = msgspec.json.decode(cell)
    if not isinstance(value, str):
        return value
    if column.type == "image":
        return base64.b64encode(cells.read_image(column, value)).decode()
    return value[: limits.LIVE_CHARACTERS]


def as_text(value: Any) -> str:
    """Stored in text columns, because Postgres refuses some JSON that clients may send."""
    return msgspec.json.encode(value).decode()


def _size(row: Row) -> int:
    return len(row.inputs) + len(row.said) + OVERHEAD_BYTES // 2
