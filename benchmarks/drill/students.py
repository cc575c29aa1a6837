"""Clients that upload, train, mark and submit over HTTP, and note what the site acknowledged."""

import itertools
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException
from typing import Any

from projects.web.outages import DATABASE_AWAY, DISK_FULL
from tests import crowd
from tests.crowd import PATIENCE_SECONDS, Reply
from tests.examples import as_csv, customers

MODELS = ["tree", "linear", "forest"]
MARKS_A_ROUND = 4
ROW = {"tenure": 3.5, "calls": 2, "plan": "basic", "bill": 25}


class GivenUp(Exception):
    """A job failed, or a request that is not safe to repeat had no answer."""


class Wrong(Exception):
    """The site did something that no fault excuses."""


@dataclass
class Ledger:
    """What the site acknowledged. `made` holds routes, and `marks` an item's note and version."""

    made: list[str] = field(default_factory=list)
    uploads: dict[int, bytes] = field(default_factory=dict)
    marks: dict[int, tuple[str, int]] = field(default_factory=dict)
    submissions: list[str] = field(default_factory=list)
    predictions: int = 0
    turned_away: Counter[str] = field(default_factory=Counter)
    wrongs: list[str] = field(default_factory=list)


class Client(crowd.Student):
    """Sits out an outage, and sends again whatever the site would know again."""

    patience, every = PATIENCE_SECONDS, 0.1

    def __init__(self, team: crowd.Team) -> None:
        (account,) = team.students
        super().__init__(account.port, account.session, account.token)
        self.team, self.ledger = team, Ledger()

    def send(self, path: str, body: bytes | None, headers: dict, method: str | None) -> Reply:
        creates = path.startswith("/api/") and body is not None and method is None
        request = partial(super().send, path, body, headers, method)
        return self.insist(path, request, again=not creates or "Idempotency-Key" in headers)

    def insist(self, path: str, request: Callable[[], Reply], *, again: bool) -> Reply:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                reply = request()
            except (ConnectionError, HTTPException):
                self.ledger.turned_away["no connection"] += 1
            else:
                if reply.status < 400:
                    return reply
                self.ledger.turned_away[_excuse(path, reply)] += 1
            time.sleep(0.2)
            if not again:
                raise GivenUp
        raise Wrong(f"{path} had no answer for {PATIENCE_SECONDS} s")

    def upload(self, project: int, name: str, content: bytes, key: str) -> int:
        route = f"projects/{project}/datasets/"
        dataset = self.ask(route, {"file": (name, content)}, key=key)["id"]
        self.ledger.uploads[dataset] = content
        return dataset


def _excuse(path: str, reply: Reply) -> str:
    for outage in DISK_FULL, DATABASE_AWAY:
        # A page escapes the apostrophe.
        if reply.status == outage.status and outage.message.split("'")[-1] in reply.text:
            return outage.title
    raise Wrong(f"{path} answered {reply.status}: {' '.join(reply.text.split())[-300:]}")


class Student(Client):
    """Does the same work round after round, so that the first, undisturbed, is the reference."""

    def __init__(self, number: int, team: crowd.Team) -> None:
        super().__init__(team)
        self.model = MODELS[number % len(MODELS)]
        self.file = as_csv(customers(300, seed=number))
        self.stutters = threading.Event()
        self.references: list[object] = []
        self._chores: Iterator[Callable[[], None]] = iter(())

    def begin(self) -> None:
        dataset = self._read(self.team.project)
        # A download changes when a split seals its test labels, so there are two references.
        self.references.append(self.result(f"datasets/{dataset}/"))
        self.run = self._train(self.team.project, dataset)
        edits = self._tally(self.run)
        self.references += map(self.result, self.ledger.made)
        self.deployment = self.ask(f"runs/{self.run}/deployments/", {"anyway": True})
        self.answer = self._predict()
        self._chores = itertools.cycle([*edits, self._submit, self._check_prediction])

    def meanwhile(self) -> None:
        """So that a fault finds marks and submissions on their way, and not only a wait."""
        if chore := next(self._chores, None):
            chore()

    def done(self, route: str) -> Any:
        self.ledger.made.append(route)
        if (made := self.ended(route))["status"] != "done":
            raise GivenUp
        return made

    def work(self, over: threading.Event) -> None:
        while not over.is_set():
            try:
                self._start_afresh()
            except GivenUp:
                pass
            except Exception as error:  # noqa: BLE001 - the drill's verdict must hear of it
                self.ledger.wrongs.append(f"{type(error).__name__}: {error}")
                time.sleep(0.5)

    def result(self, route: str) -> object:
        """All of a finished job's outcome that does not depend on ids or the clock."""
        made = self.ask(route)
        match route.split("/")[0]:
            case "datasets":
                return self.api(f"{route}rows.csv").text
            case "splits":
                return made["sizes"]
            case "runs":
                return made["report"], self.ask(f"{route}predictions/?part=dev")["results"]
            case _:
                return sorted(item["row"] for item in self.ask(f"{route}items/")["results"])

    def _start_afresh(self) -> None:
        project = self.ask("projects/", {"name": uuid.uuid4().hex})["id"]
        for mark in self._tally(self._train(project, self._read(project))):
            mark()

    def _read(self, project: int) -> int:
        key = uuid.uuid4().hex
        (dataset,) = {self.upload(project, "a.csv", self.file, key) for _ in self._times()}
        self.done(f"datasets/{dataset}/")
        return dataset

    def _train(self, project: int, dataset: int) -> int:
        self.ask(f"projects/{project}/goals/", {"target": "left", "reference": 0.1})
        split = self.make(f"datasets/{dataset}/splits/", {})["id"]
        return self.make(f"splits/{split}/runs/", {"model": self.model})["id"]

    def _tally(self, run: int) -> list[Callable[[], None]]:
        tally = self.make(f"runs/{run}/tallies/", {"categories": ["Odd"]})
        return [partial(self._mark, tally["id"], item) for item in tally["items"][:MARKS_A_ROUND]]

    def _mark(self, tally: int, item: int) -> None:
        """Each edit raises the version by one, so the last also vouches for those before it."""
        note, (_, version) = uuid.uuid4().hex, self.ledger.marks.get(item, ("", 0))
        mark = {"categories": ["Odd"], "note": note, "version": version}
        for _ in self._times():
            self.ask(f"tallies/{tally}/marks/{item}/", mark, method="PUT")
        self.ledger.marks[item] = note, version + 1

    def _submit(self) -> None:
        page = f"/projects/{self.team.project}/milestones/{self.team.milestone}/submit/"
        reasoning = uuid.uuid4().hex
        claims = {"diagnosis": "variance", "aim": "variance", "next_step": "Prune it."}
        for _ in self._times():
            reply = self.page(page, {"run": self.run, "reasoning": reasoning, **claims})
            if reply.status != 302 or "login" in reply.headers["Location"]:
                raise Wrong(f"{page} did not take its form")
        self.ledger.submissions.append(reasoning)

    def _predict(self) -> object:
        request = partial(crowd.predict, self.deployment, [ROW])
        return self.insist("/predict", request, again=True).json["probabilities"]

    def _check_prediction(self) -> None:
        if self._predict() != self.answer:
            raise Wrong("A deployed model changed its answer")
        self.ledger.predictions += 1

    def _times(self) -> range:
        """Twice for the first request after `stutters` is set."""
        twice = self.stutters.is_set()
        self.stutters.clear()
        return range(2 if twice else 1)
