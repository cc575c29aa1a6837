"""Logging 100,000 predictions through the client, against `diagnose` on them with no site.

Each side ends with the report. `diagnose` also splits the rows, checks them and fits the
baselines, which the site did once when the split was made, so that is shown beside them.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import seconds, show, side_by_side
from diagnostics.diagnosis import diagnose
from tests.crowd import sign_up
from tests.examples import customers
from tests.stack import running_stack

ROWS = 100_000


def rule(rows: pd.DataFrame) -> np.ndarray:
    return np.where(rows["tenure"] < 25, "yes", "no")


def main() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "client"))
    from mlrounds_client import Diagnosis, sign_in

    frame = customers(ROWS)
    frame["part"] = np.resize(["train"] * 8 + ["dev", "test"], ROWS)
    locally = partial(
        diagnose, frame.assign(said=rule), "left", prediction="said", split_column="part"
    )
    with running_stack() as stack, tempfile.TemporaryDirectory() as folder:
        caller, file = sign_up(stack), Path(folder, "customers.csv")
        frame.to_csv(file, index=False)
        project = caller.ask("projects/", {"name": "Client"})["id"]
        dataset = caller.make(f"projects/{project}/datasets/", file)["id"]
        caller.ask(f"projects/{project}/goals/", {"target": "left"})
        splits = f"datasets/{dataset}/splits/"
        splitting = seconds(lambda: caller.make(splits, {"split_column": "part"}))
        data = sign_in(stack.url, caller.token).split(caller.ask(splits)["results"][0]["id"])
        log = partial(data.log, {part: rule(rows) for part, rows in data.parts.items()})
        sent, here = log(), locally().errors.dev
        assert isinstance(sent, Diagnosis) and here and sent.errors["dev"] == here.value
        client, local = side_by_side(log, locally)
    heads = ["client, s", "diagnose, s", "ratio", "the site's split, once, s"]
    title = f"{ROWS:,} predictions to a report (target: a ratio of at most 2)"
    show(title, heads, [[client, local, client / local, splitting]])
