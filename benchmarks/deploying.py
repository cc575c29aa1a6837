"""Deploying, promoting, revoking and scoring a file, timed from outside as a team meets them."""

import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import seconds, show
from tests.crowd import Reply, Student, predict, sign_up
from tests.examples import as_csv, customers
from tests.stack import running_stack, wait_for

ROW = {"tenure": 3.5, "calls": 2, "plan": "basic", "bill": 30}


def main() -> None:
    with running_stack() as stack:
        caller = sign_up(stack)
        rows = [
            (f"{size:,}", *measure(caller, stack.folder / "customers.csv", size))
            for size in (1_000, 200_000)
        ]
    heads = "Rows", "Deploy to answer", "Promote", "Roll back", "Revoke", "Score the file"
    show("Seconds until a change shows, with boosting", heads, rows)


def measure(caller: Student, file: Path, size: int) -> list[float]:
    file.write_bytes(as_csv(customers(size)))
    first = caller.diagnosed(file, "left")
    second = caller.make(f"splits/{first['split']}/runs/", {"model": "boosting"})

    def ask() -> Reply:
        return predict(made, [ROW])

    def until(change: Callable[[], object], version: int | None) -> float:
        return seconds(lambda: (change(), wait_for(lambda: ask().json.get("version") == version)))

    began = time.perf_counter()
    made = caller.ask(f"runs/{first['id']}/deployments/", {})
    assert ask().status == 200
    deploying, own = time.perf_counter() - began, f"deployments/{made['id']}/"
    key = f"deployment-keys/{caller.ask(f'{own}keys/')['results'][0]['id']}/"
    return [
        deploying,
        until(lambda: caller.ask(f"{own}versions/", {"run": second["id"]}), 2),
        until(lambda: caller.ask(f"{own}switch/", {"version": 1}), 1),
        until(lambda: caller.ask(key, method="DELETE"), None),
        seconds(lambda: caller.make(f"{own}batches/", file)),
    ]
