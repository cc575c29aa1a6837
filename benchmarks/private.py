"""From a DataFrame of results to a report through the client, for a team that keeps its data."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import seconds, show
from tests.crowd import sign_up
from tests.private import photos, picture, speech
from tests.stack import running_stack


def main() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "client"))
    from mlrounds_client import sign_in

    pictured = photos(1_000)
    cases = [
        ("labels", photos(1_000), None),
        ("labels, 400 thumbnails", pictured, dict.fromkeys(pictured["id"], picture(1_000))),
        ("labels", photos(100_000), None),
        ("losses and texts", speech(1_000), None),
        ("losses and texts", speech(100_000), None),
    ]
    rows = []
    with running_stack() as stack:
        caller = sign_up(stack)
        site = sign_in(stack.url, caller.token)
        for title, table, files in cases:
            project = site.project(caller.ask("projects/", {"name": title})["id"])
            log = partial(project.log, table, files=files)
            rows.append([title, f"{len(table):,}", seconds(log), seconds(log)])
    show("Results to a report", ["results", "rows", "first run, s", "a later run, s"], rows)
