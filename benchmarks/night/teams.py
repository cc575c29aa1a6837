"""One team's evening, from an empty project to a submission."""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue

from benchmarks.night.browsing import Browser, Log, Stuck
from tests.crowd import Team

EXAMPLES, CARDS_AT_ONCE = 100, 16
# Means. Each pause is from half to one and a half times as long.
PAGE_SECONDS, MARK_SECONDS, WRITING_SECONDS = 5, 3, 20


@dataclass(frozen=True)
class Table:
    content: bytes
    rows: int
    target: str


@dataclass
class Evening:
    """One student works and three watch the same pages. Then all four tally."""

    team: Team
    table: Table
    log: Log
    # What the site acknowledged.
    dataset: int = 0
    runs: list[int] = field(default_factory=list)
    tally: dict = field(default_factory=dict)
    marks: list[int] = field(default_factory=list)
    submitted: bool = False
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._chance = random.Random(self.team.project)
        self._home = f"/projects/{self.team.project}"
        self._milestone = f"{self._home}/milestones/{self.team.milestone}"
        self._reasoning = f"Team {self.team.project} finds train error far below dev error."
        self._calls = [SimpleQueue[tuple[str, str] | None]() for _ in self.team.students[1:]]

    def play(self, after: float = 0) -> None:
        time.sleep(after)
        lead, *others = (Browser(student, self.log) for student in self.team.students)
        try:
            with ThreadPoolExecutor(len(others)) as pool:
                watching = pool.map(self._watch, others, range(1, len(others) + 1))
                try:
                    self._train(lead)
                finally:
                    self._call(None)
                self._mark(lead, 0)
                list(watching)
            self._submit(lead)
        except Stuck as stuck:
            self.problems.append(str(stuck))

    def lost(self) -> list[str]:
        """What was acknowledged and cannot be read back."""
        student, lost = self.team.students[0], []
        if (
            self.dataset
            and student.api(f"datasets/{self.dataset}/").json["rows"] != self.table.rows
        ):
            lost.append(f"dataset {self.dataset}")
        lost += [
            f"run {it}" for it in self.runs if student.api(f"runs/{it}/").json["status"] != "done"
        ]
        if self.marks:
            kept = student.api(f"tallies/{self.tally['id']}/").json["reviewed"]
            lost += ["a mark"] * (len(self.marks) - kept)
        if self.submitted and self._reasoning not in student.page(f"{self._milestone}/").text:
            lost.append(f"the submission of {self._home}")
        return lost

    def _pause(self, browser: Browser, mean: float = PAGE_SECONDS) -> None:
        browser.think(mean * self._chance.uniform(0.5, 1.5))

    def _read(self, browser: Browser, name: str, path: str) -> None:
        browser.visit(name, path)
        self._pause(browser)

    def _call(self, page: tuple[str, str] | None) -> None:
        for calls in self._calls:
            calls.put(page)

    def _read_together(self, lead: Browser, name: str, path: str) -> None:
        self._call((name, path))
        self._read(lead, name, path)

    def _watch(self, browser: Browser, seat: int) -> None:
        while page := self._calls[seat - 1].get():
            self._pause(browser)
            browser.visit(*page)
        self._pause(browser)
        self._mark(browser, seat)

    def _train(self, lead: Browser) -> None:
        self._read_together(lead, "home", "/")
        self._read_together(lead, "project", f"{self._home}/")
        page = lead.submit("upload", f"{self._home}/data/", file=("table.csv", self.table.content))
        self.dataset = _id_in(page)
        self._read_together(lead, "dataset", page)
        self._read(lead, "goal form", f"{self._home}/goal/edit/?target={self.table.target}")
        lead.api("set the goal", f"{self._home[1:]}/goals/", {"target": self.table.target})
        split = lead.api("split", f"datasets/{self.dataset}/splits/", {})["id"]
        self._read(lead, "split", f"/splits/{split}/")
        self.runs.append(_id_in(lead.submit("train the baseline", f"/splits/{split}/baseline/")))
        self._read_together(lead, "run", f"/runs/{self.runs[-1]}/")
        self.runs.append(lead.api("train", f"splits/{split}/runs/", {"model": "boosting"})["id"])
        self._read_together(lead, "run", f"/runs/{self.runs[-1]}/")
        self._read(lead, "run table", f"{self._home}/runs/")
        asked = {"size": EXAMPLES, "categories": "Wrong label\nRare case\nMissing value"}
        first = lead.submit("start a tally", f"/runs/{self.runs[-1]}/tallies/", **asked)
        self.tally = lead.api("tally", f"tallies/{_id_in(first)}/")

    def _mark(self, browser: Browser, seat: int) -> None:
        if not self.tally:
            return
        base = f"/tallies/{self.tally['id']}"
        numbers = range(1, len(self.tally["items"]) + 1)[seat :: len(self.team.students)]
        browser.visit("example", f"{base}/examples/{numbers[0]}/")
        for at, number in enumerate(numbers):
            if at % CARDS_AT_ONCE == 0:
                self._fetch_cards(browser, base, numbers[at : at + CARDS_AT_ONCE])
            self._pause(browser, MARK_SECONDS)
            tick = self._chance.choice(self.tally["categories"])["id"]
            browser.post(
                "mark", f"{base}/examples/{number}/mark/", ticks=tick, version=0, edition=0
            )
            self.marks.append(number)

    def _fetch_cards(self, browser: Browser, base: str, numbers: range) -> None:
        path = f"{base}/cards/?n=" + "&n=".join(map(str, numbers))
        while not all(card["html"] for card in browser.get("next examples", path).json["cards"]):
            if (made := browser.api("tally", f"{base[1:]}/"))["status"] == "failed":
                raise Stuck(made["error"])
            time.sleep(2)

    def _submit(self, lead: Browser) -> None:
        self._read(lead, "tally", f"/tallies/{self.tally['id']}/")
        lead.visit("submission form", f"{self._milestone}/submit/")
        self._pause(lead, WRITING_SECONDS)
        work = {"run": self.runs[-1], "tally": self.tally["id"], "reasoning": self._reasoning}
        claims = {"diagnosis": "variance", "aim": "variance", "next_step": "Get more rows."}
        page = lead.submit("submit", f"{self._milestone}/submit/", **work, **claims)
        self.submitted = True
        lead.visit("submission", page)


def _id_in(path: str) -> int:
    return int(re.findall(r"\d+", path)[0])
