"""The pages and routes that a team uses most, on a small table and on a larger one."""

import statistics
from functools import partial
from pathlib import Path

from benchmarks.harness import real_file, seconds, show
from benchmarks.rivals.site import Caller
from tests.stack import running_stack

TABLES = {"titanic.csv": "Survived", "adult.data": "column_15"}
VISITS = 7


def main() -> None:
    files = {real_file(f"tables/{name}"): target for name, target in TABLES.items()}
    with running_stack() as stack:
        caller = Caller(stack)
        small, large = (_times(caller, file, target) for file, target in files.items())
    show(
        "Pages and routes (ms)",
        ["page", *(f"{name}, {visit}" for name in TABLES for visit in ("first", "later"))],
        [[name, *small[name], *large[name]] for name in small],
    )


def _times(caller: Caller, file: Path, target: str) -> dict[str, tuple[int, int]]:
    run = caller.diagnosed(file, target)
    at, split = f"/runs/{run['id']}", caller.api(f"splits/{run['split']}/")
    project, dataset = f"/projects/{run['project']}", f"/datasets/{split['dataset']}"
    pages = {
        "home": "/",
        "project": f"{project}/",
        "dataset": f"{dataset}/",
        "row browser": f"{dataset}/rows/?part=dev",
        "CSV download": f"{dataset}/rows.csv",
        "split": f"/splits/{split['id']}/",
        "goal form": f"{project}/goal/edit/?target={target}",
        "run table": f"{project}/runs/",
        "run": f"{at}/",
        "ladder chart": f"{at}/charts/ladder.svg",
        "confusion chart": f"{at}/charts/confusion.svg",
        "scores": f"{at}/scores/",
        "patterns": f"{at}/patterns/",
        "timeline": f"{project}/timeline/",
    }
    routes = {"API: run": f"{at[1:]}/", "API: predictions": f"{at[1:]}/predictions/"}
    calls = {name: partial(caller.page, path) for name, path in pages.items()}
    calls |= {name: partial(caller.api, route) for name, route in routes.items()}
    times = {name: [1000 * seconds(call) for _ in range(VISITS)] for name, call in calls.items()}
    return {name: (round(it[0]), round(statistics.median(it[1:]))) for name, it in times.items()}
