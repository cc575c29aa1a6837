"""The slice search beside sliceline, on the same errors of a linear model on census rows."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import real_file, show
from benchmarks.rivals.scripts import answer_of
from diagnostics.goal_setting import propose_goal
from diagnostics.knobs import check_recipe
from diagnostics.reading import read_file
from diagnostics.recipe import Recipe
from diagnostics.scoring import Scorer
from diagnostics.slices.weak import weak_slices
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.training import train

TARGET = "column_15"
REPEATS = 5


def main() -> None:
    table = read_file(real_file("tables/adult.data")).table
    goal = propose_goal(table, TARGET)
    split = make_split(table, goal.target, SplitPlan())
    recipe = check_recipe(Recipe("linear"), goal.target.task)
    outputs = train(table, goal.target, split, recipe).outputs
    results = []
    for parts in (("dev",), ("train", "dev")):
        scorer = Scorer.of(table, goal, split, parts)
        rows, times = scorer.rows(outputs.predictions, outputs.classes), []
        for _ in range(REPEATS + 1):
            start = time.process_time()
            found = weak_slices(table, goal.metric, rows, scorer.ids, (TARGET,))
            times.append(time.process_time() - start)
        ours = statistics.median(times[1:])
        frame = table.frame.loc[scorer.ids].drop(columns=TARGET)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "errors.parquet")
            frame.assign(error=np.not_equal(rows.actual, rows.predicted)).to_parquet(path)
            rival = answer_of("sliceline_search.py", path, REPEATS)
        speed = [ours * 1000, rival["seconds"] * 1000, rival["seconds"] / ours]
        results.append([f"{len(rows):,}", *speed, found[0].rule if found else "", rival["best"]])
    heads = ["Rows", "Ours, ms", "sliceline, ms", "Times faster", "Our worst slice", "Its best"]
    show("Slices of one or two conditions in adult.data, in CPU time", heads, results)
