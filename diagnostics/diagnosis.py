"""The whole diagnosis in one call. It takes the same steps as the site, through the same code."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import get_args

import pandas as pd

from diagnostics.errors import Refused
from diagnostics.evaluation import evaluate
from diagnostics.experiment import complete_outside, run_experiment, study_split
from diagnostics.goal import Metric
from diagnostics.goal_setting import propose_goal
from diagnostics.knobs import check_recipe
from diagnostics.outside.matching import outputs_in_column, set_aside
from diagnostics.pretrained.choice import PRETRAINED, check_features
from diagnostics.pretrained.memory import FolderShelf, remembering
from diagnostics.progress import Progress, between, silent
from diagnostics.reading import Reading, ReadOptions, read_file, read_frame
from diagnostics.recipe import OUTSIDE, Claims, Param, Recipe
from diagnostics.report import Report
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.synthesis.asking import with_synthesis
from diagnostics.target import Task
from diagnostics.training.threads import fitting


class ReadingWarning(UserWarning):
    """Part of the data was left out or taken as missing, or could be read in two ways."""


def warn_of_doubts(reading: Reading) -> None:
    losses = [note for note in reading.notes if re.search("left out|as missing", note, re.I)]
    for text in [*(question.text for question in reading.questions), *losses]:
        warnings.warn(text, ReadingWarning, stacklevel=3)


def diagnose(
    data: pd.DataFrame | str | os.PathLike[str],
    target: str | Sequence[str] = "label",
    model: str = "boosting",
    params: Mapping[str, Param] | None = None,
    *,
    task: Task | None = None,
    metric: str | Metric | None = None,
    reference: float | None = None,
    drop: str | Iterable[str] = (),
    split_column: str | None = None,
    group: str | None = None,
    time: str | None = None,
    source: tuple[str, str] | None = None,
    curve: bool = False,
    prediction: str | None = None,
    features: str | None = None,
    seed: int = 0,
    tune_threshold: bool = False,
    synthesis: Mapping[str, float | bool] | None = None,
    backgrounds: str | os.PathLike[str] | None = None,
    read_options: ReadOptions | None = None,
    on_read: Callable[[Reading], None] = warn_of_doubts,
    progress: Progress = silent,
) -> Report:
    """Reads, splits, trains and says what holds the model back. docs/python.md has the options.

    Raises `Refused`, whose `field` names the option at fault.
    """
    _require(
        "task",
        task,
        task in (None, *get_args(Task)),
        "binary, multiclass, regression or multilabel",
    )
    _require("model", model, isinstance(model, str), "the name of a model")
    _require("params", params, isinstance(params, Mapping | None), "a dict of names and values")
    _require("metric", metric, isinstance(metric, str | Metric | None), "the name of a metric")
    _require("reference", reference, isinstance(reference, Real | None), "a number")
    _require("seed", seed, isinstance(seed, Integral), "a whole number")
    _require("curve", curve, curve in (True, False), "True or False")
    _require("drop", drop, isinstance(drop, Iterable | None), "a list of columns")
    is_pair = isinstance(source, Sequence) and not isinstance(source, str) and len(source) == 2
    _require("source", source, source is None or is_pair, "a column and one of its values")
    if prediction is not None and (params or curve or tune_threshold or features == PRETRAINED):
        raise Refused(
            "With prediction, nothing is trained: params, curve and tune_threshold do not apply, "
            "nor do pretrained features.",
            field="prediction",
        )

    if prediction is not None and (synthesis or backgrounds):
        raise Refused("With prediction, nothing is trained or synthesised.", field="prediction")

    reading = _read(data, read_options or ReadOptions(), between(progress, 0, 0.1))
    # Kept out of the report, which is the same for a table however it was saved.
    on_read(reading)
    table = reading.table

    def column(name: object, option: str) -> str:
        # A DataFrame's columns may be called 0, 1, 2; a table's names are always text.
        _require(option, name, isinstance(name, str | Integral), "the name of one column")
        return table.column(str(name), field=option).name

    several = isinstance(target, Iterable) and not isinstance(target, str)
    targets = [column(name, "target") for name in (target if several else [target])]
    said = None
    if prediction is not None:
        if targets[1:]:
            raise Refused(
                "One column cannot hold predictions of several labels.", field="prediction"
            )
        # Left in, the checks would take it for a leak and the baselines would learn from it.
        table, said = set_aside(table, column(prediction, "prediction"), "".join(targets))
    level = None if reference is None else float(reference)
    goal = propose_goal(table, targets, task=task, metric=metric, reference=level)
    dropped = [drop] if isinstance(drop, str) else [] if drop is None else drop
    recipe = Recipe(
        model,
        dict(params or {}),
        drop=tuple(column(name, "drop") for name in dropped),
        curve=bool(curve),
        seed=int(seed),
        tune_threshold=tune_threshold,
    )
    recipe = check_recipe(recipe, goal.target.task)
    recipe = with_synthesis(recipe, synthesis, backgrounds)
    if split_column is None and time is None and source is None:
        split_column = reading.part_column
    plan = SplitPlan(
        split_column=None if split_column is None else column(split_column, "split_column"),
        group=None if group is None else column(group, "group"),
        time=None if time is None else column(time, "time"),
        source=None if source is None else (column(source[0], "source"), str(source[1])),
        # The model has seen every row marked as train, so none can be set aside now.
        train_dev=None if said is None else 0,
        seed=int(seed),
    )
    unread = [*goal.target.columns, *plan.not_inputs, *recipe.drop]
    recipe = replace(
        recipe, features=check_features(features, table.columns, unread, len(table.frame))
    )
    progress(0.1, "Splitting the rows")
    split = make_split(table, goal.target, plan)
    outputs = None if said is None else outputs_in_column(said, table, goal.target, split)
    with fitting(), ThreadPoolExecutor(1) as beside, remembering(FolderShelf()) as memory:
        studying = beside.submit(study_split, table, goal.target, split)
        # A run needs the findings only to recognise leaks among the columns that it drops.
        known = studying.result().findings if recipe.drop else ()
        step = memory.embed_ahead(table, recipe, unread, between(progress, 0.15, 0.95))
        if outputs is None:
            trained = run_experiment(table, goal, split, recipe, findings=known, progress=step)
            outputs = trained.outputs
        else:
            recipe = Recipe(OUTSIDE, drop=recipe.drop, claims=Claims())
            outputs = complete_outside(table, split, goal.target, recipe, outputs, known, step)
        ground = studying.result()
    progress(0.95, "Diagnosing")
    return evaluate(table, goal, split, recipe, outputs, ground.baselines, ground.findings)


def _read(data: object, options: ReadOptions, progress: Progress) -> Reading:
    if isinstance(data, pd.DataFrame):
        return read_frame(data, options)
    if not isinstance(data, str | os.PathLike):
        kind = type(data).__name__
        raise Refused(f"data must be a DataFrame or the path of a file, not {kind}.", field="data")
    return read_file(Path(data).expanduser(), options, progress=progress)


def _require(option: str, value: object, holds: bool, wanted: str) -> None:
    if not holds:
        raise Refused(f"{option} must be {wanted}, not {value!r:.60}.", field=option)
