"""Saving a mark and getting the next example, against an empty signed-in page."""

import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.harness import seconds, show
from tests.crowd import Student, sign_up
from tests.examples import as_csv, customers
from tests.servers import new_database
from tests.stack import running_stack

DEV_ROWS = (1_000, 100_000)
TRAINING_ROWS = 5_000
# As config/static/tallies-workbench.js does, examples are fetched this many at a time.
BATCH = 16
BATCHES = 6


def main() -> None:
    _run("SQLite")
    with new_database() as url:
        _run("Postgres", DATABASE_URL=url)


def _run(database: str, **variables: str) -> None:
    with running_stack(**variables) as stack, tempfile.TemporaryDirectory() as folder:
        reviewer, newcomer = sign_up(stack), sign_up(stack, "newcomer@example.org")
        rows = [_measure(reviewer, newcomer, Path(folder), size) for size in DEV_ROWS]
    show(
        f"One example on {database} (ms; the empty page is the home of someone with no project)",
        ["dev rows", "empty page", "save", "next example", "ratio (at most 2)"],
        rows,
    )


def _measure(
    reviewer: Student, newcomer: Student, folder: Path, dev_rows: int
) -> tuple[object, ...]:
    tally = _tally(reviewer, folder, dev_rows)
    base, tick = f"/tallies/{tally['id']}", tally["categories"][0]["id"]
    empty, saves, fetches = [], [], []
    for first in range(1, BATCH * BATCHES, BATCH):
        numbers = range(first, first + BATCH)
        cards = f"{base}/cards/?" + "&".join(f"n={number}" for number in numbers)
        fetches.append(seconds(lambda path=cards: reviewer.read(path)) / BATCH)
        assert all(card["html"] for card in json.loads(reviewer.read(cards))["cards"])
        for number in numbers:
            empty.append(seconds(lambda: newcomer.read("/")))
            mark = f"{base}/examples/{number}/mark/"
            fields = {"ticks": tick, "note": "", "version": 0, "edition": 0}
            saves.append(seconds(lambda path=mark, sent=fields: reviewer.read(path, sent)))
    assert reviewer.ask(f"tallies/{tally['id']}/")["reviewed"] == BATCH * BATCHES
    page, save, fetch = (1000 * statistics.median(times) for times in (empty, saves, fetches))
    return f"{dev_rows:,}", page, save, fetch, (save + fetch) / page


def _tally(reviewer: Student, folder: Path, dev_rows: int) -> dict:
    parts = ["train"] * TRAINING_ROWS + ["dev"] * dev_rows
    file = folder / "customers.csv"
    file.write_bytes(as_csv(customers(len(parts)).assign(part=parts)))
    project = reviewer.ask("projects/", {"name": f"{dev_rows} dev rows"})["id"]
    dataset = reviewer.make(f"projects/{project}/datasets/", file)["id"]
    reviewer.ask(f"projects/{project}/goals/", {"target": "left"})
    split = reviewer.make(f"datasets/{dataset}/splits/", {"split_column": "part"})["id"]
    run = reviewer.make(f"splits/{split}/runs/", {"model": "tree"})["id"]
    return reviewer.make(f"runs/{run}/tallies/", {"categories": ["a", "b", "c", "d", "e"]})
