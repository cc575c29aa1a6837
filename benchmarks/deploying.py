"""Deploying, promoting, revoking and scoring a file, timed from outside as a team meets them."""

import time
from collections.abc import Callable
from pathlib import Path

import requests

from benchmarks.harness import seconds, show
from benchmarks.rivals.site import Caller
from tests.examples import as_csv, customers
from tests.stack import running_stack, wait_for

BODY = {"rows": [{"tenure": 3.5, "calls": 2, "plan": "basic", "bill": 30}]}


def main() -> None:
    with running_stack() as stack, requests.Session() as session:
        session.trust_env = False
        caller = Caller(stack)
        rows = [
            (f"{size:,}", *measure(caller, session, stack.folder / "customers.csv", size))
            for size in (1_000, 200_000)
        ]
    heads = "Rows", "Deploy to answer", "Promote", "Roll back", "Revoke", "Score the file"
    show("Seconds until a change shows, with boosting", heads, rows)


def measure(caller: Caller, session: requests.Session, file: Path, size: int) -> list[float]:
    file.write_bytes(as_csv(customers(size)))
    first = caller.diagnosed(file, "left")
    second = caller.make(f"splits/{first['split']}/runs/", {"model": "boosting"})

    def ask() -> requests.Response:
        key = {"Authorization": f"Bearer {made['key']}"}
        return session.post(made["predict_url"], json=BODY, headers=key)

    def until(change: Callable[[], object], version: int | None) -> float:
        return seconds(lambda: (change(), wait_for(lambda: ask().json().get("version") == version)))

    began = time.perf_counter()
    made = caller.api(f"runs/{first['id']}/deployments/", {})
    ask().raise_for_status()
    deploying, own = time.perf_counter() - began, f"deployments/{made['id']}/"
    key = f"{caller.url}/api/v1/deployment-keys/{caller.api(f'{own}keys/')['results'][0]['id']}/"
    token = {"Authorization": f"Bearer {caller.token}"}
    return [
        deploying,
        until(lambda: caller.api(f"{own}versions/", {"run": second["id"]}), 2),
        until(lambda: caller.api(f"{own}switch/", {"version": 1}), 1),
        until(lambda: session.delete(key, headers=token), None),
        seconds(lambda: caller.make(f"{own}batches/", file)),
    ]
