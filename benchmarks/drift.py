"""How often drift is reported on real data with and without a shift, and what recording costs.

A linear model is trained once. Each trial draws its own dev set, the training rows that stand
beside it and its traffic from the held-out rows, so all their sampling noise is in the figures.
Requests have one row, and pass through the prediction server's own sampling.
"""

import base64
import io
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np
from PIL import Image, ImageEnhance

from benchmarks.harness import real_file, show
from diagnostics import limits
from diagnostics.drift import sampling, traits, watching
from diagnostics.drift.detecting import Drift, Sample, Watch
from diagnostics.goal_setting import propose_goal
from diagnostics.knobs import check_recipe
from diagnostics.reading import read_file
from diagnostics.recipe import Recipe
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.training import train

# The file, its target, the column that is shifted, the group, and the number of trials.
CASES = [
    ("tables/adult.data", "column_15", "column_1", None, 100),
    ("tables/housing.csv", "median_house_value", "median_income", None, 100),
    ("tables/letterdata.csv", "letter", "width", None, 100),
    ("tables/titanic.csv", "Survived", "Age", None, 100),
    ("tables/parkinsons_updrs.data", "total_UPDRS", "HNR", "subject#", 100),
    ("text/spam.csv", "v1", "v2", None, 100),
    ("images/trashnet-600.zip", "label", "image", None, 100),
]
BEFORE, MANY, LOOKS = 5_000, 1_000_000, 10

# The same few hundred images and texts come up in every trial.
traits.looks_of, traits.words_in = cache(traits.looks_of), cache(traits.words_in)

Change = Callable[[dict, np.random.Generator], dict]


class Stream:
    """What the database would hold of a stream of requests, as each one's place in `rows`."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random, self.lottery = random, sampling.Lottery(limits.LIVE_SAMPLE, random)
        self.kept: list[tuple[float, int]] = []

    def send(self, requests: int, first: int, rows: int) -> None:
        places, priorities = self.lottery.offer(requests)
        recent = range(max(requests - limits.LIVE_RECENT, 0), requests)
        won = dict.fromkeys(recent, sampling.RECENT_ONLY) | dict(
            zip(places, priorities, strict=True)
        )
        drawn = first + self.random.integers(rows, size=len(won))
        self.kept += [(won[place], row) for place, row in zip(sorted(won), drawn, strict=True)]

    def look(self, watch: Watch, rows: list[dict], said: list) -> list[Drift]:
        recent = [row for _, row in self.kept[-limits.LIVE_RECENT :]]
        overall = [row for p, row in sorted(self.kept)[: limits.LIVE_SAMPLE] if p < 1]
        return [
            drift
            for some in ([recent, overall] if len(overall) > len(recent) else [recent])
            for drift in watch.compare(
                Sample([rows[i] for i in some], [said[i] for i in some], np.arange(len(some)))
            )
        ]


@dataclass
class Case:
    file: str
    target: str
    column: str
    group: str | None
    trials: int

    def __post_init__(self) -> None:
        table = read_file(real_file(self.file)).table
        target = propose_goal(table, self.target).target
        split = make_split(table, target, SplitPlan(group=self.group, dev=0.2, test=0.4))
        trained = train(table, target, split, check_recipe(Recipe("linear"), target.task))
        self.predictor, held = trained.predictor, split.positions("dev", "test")
        training = type(table)(table.frame.loc[split.ids_in("train")], table.columns)
        self.reader = watching.reader_for(self.predictor.inputs, target, training)
        self.rows = table.rows(split.ids[held], [it.name for it in self.predictor.inputs])
        self.said = self.predict(self.rows)
        units = split.units[held]
        order = np.argsort(units, kind="stable")
        self.units = np.split(order, np.flatnonzero(np.diff(units[order])) + 1)
        most = watching.most_rows(self.predictor.inputs)
        self.dev_rows = min(split.sizes["dev"], most)
        # As in a split of 60%, 20% and 20%.
        self.alike_rows = min(3 * self.dev_rows, most - self.dev_rows)

    def predict(self, rows: list[dict]) -> list:
        answer = self.predictor.predict_rows(rows)
        shares = answer.probabilities
        shares = [None] * len(rows) if shares is None else shares.tolist()
        return list(map(watching.Said, answer.predictions, shares))

    def new_watch(self, random: np.random.Generator) -> Watch:
        dev = self.draw(self.dev_rows, 0, random)
        alike = self.draw(self.alike_rows, len(dev.rows), random) if self.alike_rows else None
        return Watch(self.reader, dev, alike)

    def draw(self, rows: int, first_unit: int, random: np.random.Generator) -> Sample:
        count = round(rows * len(self.units) / len(self.rows))
        drawn = [self.units[at] for at in random.integers(len(self.units), size=count)]
        places = np.concatenate(drawn)
        units = first_unit + np.repeat(np.arange(count), list(map(len, drawn)))
        return Sample([self.rows[i] for i in places], [self.said[i] for i in places], units)

    def changes(self) -> dict[str, tuple[str, Change]]:
        """By name: the column that must be reported, and what happens to each row."""
        name, types = self.column, {it.name: it.type for it in self.reader.inputs}

        def to(column: str, value: object, share: float) -> tuple[str, Change]:
            return column, lambda row, r: row | {column: value} if r.random() < share else row

        found = {"20% go missing": to(name, None, 0.2)}
        if types[name] == "number":
            spread = np.nanstd(np.array([row[name] for row in self.rows], float))
            for by in (0.5, 1):
                found[f"up by {by} SD"] = (
                    name,
                    lambda row, _, by=by: row | {name: row[name] and row[name] + by * spread},
                )
        if types[name] == "text":
            reviews = read_file(real_file("text/yelp_labelled.txt")).table.frame.iloc[:, 0].tolist()
            found["reviews, not messages"] = (
                name,
                lambda _, r: {name: reviews[r.integers(len(reviews))]},
            )
        if types[name] == "image":
            found["a fifth darker"] = (name, lambda row, _: {name: darker(row[name])})
        if category := next((it for it, kind in types.items() if kind == "category"), None):
            found["20% an unseen category"] = to(category, "brand new", 0.2)
        return found

    def measure(self) -> tuple[list[object], list[list[object]]]:
        random, size = np.random.default_rng(0), len(self.rows)
        shifted = {}
        for title, (column, change) in self.changes().items():
            rows = [change(row, random) for row in self.rows]
            shifted[title] = (column, self.rows + rows, self.said + self.predict(rows))
        early = late = 0
        caught = {title: np.zeros(2) for title in shifted}
        for _ in range(self.trials):
            watch, stream = self.new_watch(random), Stream(random)
            stream.send(500, 0, size)
            early += (alarm := bool(stream.look(watch, self.rows, self.said)))
            for _ in range(LOOKS):
                stream.send(MANY // LOOKS, 0, size)
                alarm = alarm or bool(stream.look(watch, self.rows, self.said))
            late += alarm
            stream = Stream(random)
            stream.send(BEFORE, 0, size)
            for step in range(2):
                stream.send(250, size, size)
                for title, (column, rows, said) in shifted.items():
                    caught[title][step] += column in {
                        it.column for it in stream.look(watch, rows, said)
                    }
        head = [self.file.split("/")[1], f"{self.dev_rows:,}"]
        false = [*head, self.trials, f"{early / self.trials:.0%}", f"{late / self.trials:.0%}"]
        return false, [
            [*head, title, *(f"{it:.0%}" for it in counts / self.trials)]
            for title, counts in caught.items()
        ]


def darker(image: str) -> str:
    file = io.BytesIO()
    picture = Image.open(io.BytesIO(base64.b64decode(image)))
    ImageEnhance.Brightness(picture).enhance(0.8).save(file, "JPEG", quality=90, subsampling=0)
    return base64.b64encode(file.getvalue()).decode()


def recording_cost(case: Case) -> list[list[object]]:
    """Without the database, whose writes do not grow with the traffic."""
    from serving.predict.routes import Route
    from serving.traffic.recording.recorder import Recorder, new_id

    results, route = [], Route("bench", 1, 1, 1, "")
    for rows, requests in ((1, 100_000), (32, 50_000), (1_000, 20_000)):
        body = msgspec.json.encode({"rows": case.rows[:rows]})
        answer, inputs = case.predictor.predict_rows(case.rows[:rows]), case.predictor.inputs
        reply = msgspec.json.encode([answer.predictions, answer.probabilities.tolist()])
        recorder, between = Recorder(), min(1_000, 2 * limits.MB // len(body))
        recorder.on, in_request, began = True, 0.0, time.process_time()
        for _ in range(requests // between):
            start = time.process_time()
            for _ in range(between):
                recorder.answered(route, new_id(), 0.001, inputs, body, answer, reply)
            in_request += time.process_time() - start
            recorder.sift()
        behind = time.process_time() - began - in_request
        results.append(
            [rows, f"{requests:,}", 1e6 * in_request / requests, 1e6 * behind / requests]
        )
    return results


def main() -> None:
    cases = [Case(*case) for case in CASES]
    heads = ["Rows a request", "Requests", "In the request, µs", "In the background, µs"]
    show("CPU time to record a request, on adult.data", heads, recording_cost(cases[0]))
    measured = [case.measure() for case in cases]
    heads = ["Data", "Dev rows", "Trials", "At 500 requests", f"At any of {LOOKS + 1} looks"]
    title = f"Trials with a false alarm in up to {MANY:,} unshifted requests"
    show(title, heads, [false for false, _ in measured])
    heads = ["Data", "Dev rows", "Shift", "After 250 requests", "After 500"]
    title = f"Trials that name the shifted column, after {BEFORE:,} unshifted requests"
    show(title, heads, [line for _, lines in measured for line in lines])
