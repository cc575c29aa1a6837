"""From badly set models on real tables, how often the first advice lowers dev error."""

import os

from benchmarks.harness import real_file, show
from diagnostics.evaluation import error_on, evaluate
from diagnostics.experiment import run_experiment, study_split
from diagnostics.goal_setting import propose_goal
from diagnostics.knobs import check_recipe
from diagnostics.metrics.digits import format_error
from diagnostics.reading import read_file
from diagnostics.recipe import Recipe
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split

TARGET = 0.85
# Each file, its target, and the columns that give the answer away.
TABLES = [
    ("titanic.csv", "Survived", ()),
    ("adult.data", "column_15", ()),
    ("letterdata.csv", "letter", ()),
    ("mammography.csv", "column_7", ()),
    ("housing.csv", "median_house_value", ()),
    ("bike-hour.csv", "cnt", ("casual", "registered")),
    ("winequality-red.csv", "quality", ()),
    ("winequality-white.csv", "quality", ()),
]
TOO_STIFF = [
    ("tree", {"max_depth": 1}),
    ("tree", {"min_samples_leaf": 400}),
    ("forest", {"max_depth": 2, "n_estimators": 30}),
    ("boosting", {"max_iter": 2}),
    ("boosting", {"learning_rate": 0.001, "max_iter": 40}),
    ("mlp", {"hidden_layer_sizes": (1,), "max_iter": 30}),
]
TOO_FREE = [
    ("tree", {}),
    ("forest", {"n_estimators": 1}),
    ("boosting", {"learning_rate": 1.0, "max_iter": 40, "early_stopping": False}),
    ("knn", {"n_neighbors": 1}),
]


def main() -> None:
    rows = []
    for name, target, drop in TABLES:
        rows += _cases(name, target, drop, seed=int(os.environ.get("BENCH_SEED", "0")))
    heads = ("table", "model", "verdict", "first advice", "dev before", "dev after", "lower")
    show("The first advice, from badly set models", heads, rows)
    helped = sum(row[-1] == "yes" for row in rows)
    print(
        f"Dev error fell in {helped} of {len(rows)} cases: "
        f"{helped / len(rows):.0%} (target: at least {TARGET:.0%})."
    )


def _cases(name: str, target: str, drop: tuple[str, ...], seed: int) -> list[tuple[str, ...]]:
    table = read_file(real_file(f"tables/{name}")).table
    goal = propose_goal(table, target)
    split = make_split(table, goal.target, SplitPlan(seed=seed))
    ground = study_split(table, goal.target, split)
    smothered = ("linear", {"C": 1e-5} if goal.target.classes else {"alpha": 1e6})
    rows = []
    for model, params in [smothered, *TOO_STIFF, *TOO_FREE]:
        recipe = check_recipe(Recipe(model, params, drop), goal.target.task)
        outputs = run_experiment(table, goal, split, recipe, findings=ground.findings).outputs
        report = evaluate(table, goal, split, recipe, outputs, ground.baselines, ground.findings)
        advice, before, after = report.advice[0], report.errors.dev, None
        # First advice that cannot be run counts as a miss.
        if advice.run:
            advised = Recipe(advice.run.model, advice.run.params, drop)
            treated = run_experiment(table, goal, split, advised, findings=ground.findings)
            after = error_on(table, goal, split, treated.outputs, "dev")
        errors = [format_error(report.metric, it.value) if it else "" for it in (before, after)]
        lower = "yes" if before and after and after.value < before.value else "no"
        setting = " ".join([model, *(f"{knob}={value}" for knob, value in params.items())][:2])
        rows.append((name, setting, report.verdict, advice.label, *errors, lower))
    return rows
