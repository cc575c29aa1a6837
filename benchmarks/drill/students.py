"""Clients that upload, train, mark and submit over HTTP, and note what the site acknowledged."""

import itertools
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import requests

from projects.web.outages import DATABASE_AWAY, DISK_FULL
from tests.examples import as_csv, customers

MODELS = ["tree", "linear", "forest"]
MARKS_A_ROUND = 4
PATIENCE_SECONDS = 180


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


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token, self.ledger = url, token, Ledger()
        self.session = requests.Session()
        self.session.trust_env = False

    def ask(self, method: str, url: str, *, again: bool, **options: Any) -> requests.Response:
        """Through any outage if `again`, which is for requests that the site knows again."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                reply = self.session.request(
                    method, url, timeout=PATIENCE_SECONDS, allow_redirects=False, **options
                )
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.ledger.turned_away["no connection"] += 1
            else:
                if reply.status_code < 400:
                    return reply
                self.ledger.turned_away[_excuse(reply)] += 1
            time.sleep(0.2)
            if not again:
                raise GivenUp
        raise Wrong(f"{method} {url} had no answer for {PATIENCE_SECONDS} s")

    def api(self, method: str, route: str, *, key: str = "", **options: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}", "Idempotency-Key": key}
        again = method != "POST" or bool(key)
        url = f"{self.url}/api/v1/{route}"
        return self.ask(method, url, again=again, headers=headers, **options)

    def get(self, route: str) -> Any:
        return self.api("GET", route).json()

    def post(self, route: str, **body: object) -> Any:
        return self.api("POST", route, json=body).json()

    def upload(self, project: int, name: str, content: bytes, key: str) -> int:
        route = f"projects/{project}/datasets/"
        dataset = self.api("POST", route, key=key, files={"file": (name, content)}).json()["id"]
        self.ledger.uploads[dataset] = content
        return dataset

    def ended(self, route: str) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (made := self.get(route))["status"] in ("queued", "running"):
            if time.monotonic() > deadline:
                raise Wrong(f"{route} is still {made['status']} after {PATIENCE_SECONDS} s")
            self.meanwhile()
            time.sleep(0.1)
        return made

    def meanwhile(self) -> None:
        pass


def _excuse(reply: requests.Response) -> str:
    for outage in DISK_FULL, DATABASE_AWAY:
        # A page escapes the apostrophe.
        if reply.status_code == outage.status and outage.message.split("'")[-1] in reply.text:
            return outage.title
    request = f"{reply.request.method} {reply.request.path_url}"
    raise Wrong(f"{request} answered {reply.status_code}: {' '.join(reply.text.split())[-300:]}")


class Student(Client):
    """Does the same work round after round, so that the first, undisturbed, is the reference."""

    def __init__(self, url: str, number: int, seat: dict[str, Any]) -> None:
        super().__init__(url, seat["token"])
        self.seat, self.model = seat, MODELS[number % len(MODELS)]
        self.file = as_csv(customers(300, seed=number))
        self.stutters = threading.Event()
        self.references: list[object] = []
        self._chores: Iterator[Callable[[], None]] = iter(())

    def begin(self) -> None:
        self.ask("GET", f"{self.url}/accounts/login/", again=True)
        self._send_form(
            "/accounts/login/", login=self.seat["email"], password=self.seat["password"]
        )
        dataset = self._read(self.seat["team"])
        # A download changes when a split seals its test labels, so there are two references.
        self.references.append(self.result(f"datasets/{dataset}/"))
        self.run = self._train(self.seat["team"], dataset)
        edits = self._tally(self.run)
        self.references += map(self.result, self.ledger.made)
        self.deployment = self.post(f"runs/{self.run}/deployments/", anyway=True)
        self.answer = self._predict()
        self._chores = itertools.cycle([*edits, self._submit, self._check_prediction])

    def meanwhile(self) -> None:
        """So that a fault finds marks and submissions on their way, and not only a wait."""
        if chore := next(self._chores, None):
            chore()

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
        made = self.get(route)
        match route.split("/")[0]:
            case "datasets":
                return self.api("GET", f"{route}rows.csv").content
            case "splits":
                return made["sizes"]
            case "runs":
                return made["report"], self.get(f"{route}predictions/?part=dev")["results"]
            case _:
                return sorted(item["row"] for item in self.get(f"{route}items/")["results"])

    def _start_afresh(self) -> None:
        project = self.post("projects/", name=uuid.uuid4().hex)["id"]
        for mark in self._tally(self._train(project, self._read(project))):
            mark()

    def _read(self, project: int) -> int:
        key = uuid.uuid4().hex
        (dataset,) = {self.upload(project, "a.csv", self.file, key) for _ in self._times()}
        self._await(f"datasets/{dataset}/")
        return dataset

    def _train(self, project: int, dataset: int) -> int:
        self.post(f"projects/{project}/goals/", target="left", reference=0.1)
        split = self._make(f"datasets/{dataset}/splits/")
        return self._make(f"splits/{split}/runs/", model=self.model)

    def _make(self, route: str, **body: object) -> int:
        made = self.post(route, **body)["id"]
        self._await(f"{route.split('/')[-2]}/{made}/")
        return made

    def _await(self, route: str) -> None:
        self.ledger.made.append(route)
        if self.ended(route)["status"] != "done":
            raise GivenUp

    def _tally(self, run: int) -> list[Callable[[], None]]:
        tally = self._make(f"runs/{run}/tallies/", categories=["Odd"])
        items = self.get(f"tallies/{tally}/")["items"][:MARKS_A_ROUND]
        return [partial(self._mark, tally, item) for item in items]

    def _mark(self, tally: int, item: int) -> None:
        """Each edit raises the version by one, so the last also vouches for those before it."""
        note, (_, version) = uuid.uuid4().hex, self.ledger.marks.get(item, ("", 0))
        mark = {"categories": ["Odd"], "note": note, "version": version}
        for _ in self._times():
            self.api("PUT", f"tallies/{tally}/marks/{item}/", json=mark)
        self.ledger.marks[item] = note, version + 1

    def _submit(self) -> None:
        page = f"/projects/{self.seat['team']}/milestones/{self.seat['milestone']}/submit/"
        reasoning = uuid.uuid4().hex
        for _ in self._times():
            self._send_form(page, run=self.run, reasoning=reasoning, next_step="Prune it.")
        self.ledger.submissions.append(reasoning)

    def _send_form(self, page: str, **fields: object) -> None:
        fields["csrfmiddlewaretoken"] = self.session.cookies["csrftoken"]
        reply = self.ask("POST", self.url + page, again=True, data=fields)
        if not reply.is_redirect or "login" in reply.headers["Location"]:
            raise Wrong(f"{page} did not take its form")

    def _predict(self) -> object:
        reply = self.ask(
            "POST",
            self.deployment["predict_url"],
            again=True,
            headers={"Authorization": f"Bearer {self.deployment['key']}"},
            json={"rows": [{"tenure": 3.5, "calls": 2, "plan": "basic", "bill": 25}]},
        )
        return reply.json()["probabilities"]

    def _check_prediction(self) -> None:
        if self._predict() != self.answer:
            raise Wrong("A deployed model changed its answer")
        self.ledger.predictions += 1

    def _times(self) -> range:
        """Twice for the first request after `stutters` is set."""
        twice = self.stutters.is_set()
        self.stutters.clear()
        return range(2 if twice else 1)
