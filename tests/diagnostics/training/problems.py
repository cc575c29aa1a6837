"""Small made-up tables, typed by their dtypes and split by hand."""

import io

import numpy as np
import pandas as pd
from PIL import Image

from diagnostics.columns import Column
from diagnostics.images import normalise
from diagnostics.knobs import MODELS
from diagnostics.predictor import Predictor
from diagnostics.recipe import Recipe
from diagnostics.split import PARTS, Split, SplitPlan
from diagnostics.table import Table
from diagnostics.truth import describe_target, truth

QUICK = {
    "forest": {"n_estimators": 10},
    "boosting": {"max_iter": 15, "min_samples_leaf": 5, "learning_rate": 0.3},
    "mlp": {"hidden_layer_sizes": (16, 8), "max_iter": 60, "learning_rate_init": 0.02},
}
# Several labels have problems of their own, under tests/diagnostics/multitask.
EVERY_CASE = [
    (model, task)
    for model, family in MODELS.items()
    for task in family.tasks
    if task != "multilabel"
]


def quick(model, **options):
    return Recipe(model, QUICK.get(model, {}) | options.pop("params", {}), **options)


def problem(frame, *, task=None, parts=None, units=None, plan=None, **types):
    """Table, target and split for predicting `y`. Keywords give a column's type."""
    frame, columns = pd.DataFrame(frame).copy(), []
    frame.index = 10 + 3 * np.arange(len(frame))
    for name, values in frame.items():
        kind = types.get(name, {"f": "number", "i": "number", "M": "date"}.get(values.dtype.kind))
        kind = kind or "category"
        dtypes = {"number": float, "category": "category", "boolean": "category", "image": object}
        frame[name] = values.astype((dtypes | {"date": "datetime64[us]"}).get(kind, "str"))
        columns.append(
            Column(
                name,
                kind,
                int(values.isna().sum()),
                values.nunique(),
                words=("no", "yes") if kind == "boolean" else None,
                date_format="%d/%m/%Y" if kind == "date" else None,
            )
        )
    table = Table(frame, tuple(columns))
    if parts is None:
        parts = np.resize(["train", "train", "train", "dev", "test"], len(frame))
    split = Split(
        plan or SplitPlan(),
        frame.index.to_numpy(np.int64),
        np.array([PARTS.index(part) for part in parts], np.int8),
        np.arange(len(frame)) if units is None else np.asarray(units),
    )
    return table, describe_target(table, "y", task), split


def mixed_frame(task="binary", rows=400):
    rng = np.random.default_rng(0)
    age, job = rng.normal(40, 10, rows), rng.choice(["cook", "nurse", "pilot", "vet"], rows)
    member = rng.choice(["no", "yes"], rows)
    score = (age - 40) / 5 + 2 * np.isin(job, ["cook", "pilot"]) + (member == "yes") - 1.5
    frame = pd.DataFrame({"age": age, "hours": rng.normal(size=rows), "job": job, "member": member})
    frame = frame.mask(rng.random(frame.shape) < [0.02, 0.2, 0.02, 0.02])
    labels = {
        "binary": np.where(score > 0, "stay", "leave"),
        "multiclass": np.array(["low", "mid", "top"])[np.digitize(score, [-1.2, 1.2])],
        "regression": 50_000 + 1_000 * score,
    }
    return frame.assign(y=labels[task])


def mixed(task="binary", rows=400, **options):
    return problem(mixed_frame(task, rows), member="boolean", **options)


def picture(colour, kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (40, 30), tuple(map(int, colour))).save(file, kind)
    return file.getvalue()


def every_kind(rows=100):
    """Each column alone gives away whether `y` is "sun"."""
    rng = np.random.default_rng(0)
    sun = rng.random(rows) < 0.5
    fillers = rng.choice(["très bien", "OK then", "日本語"], rows)
    saturdays = np.datetime64("2024-01-06") + 7 * rng.integers(0, 200, rows)
    colours = rng.integers(0, 60, (rows, 3)) + np.where(sun[:, None], [190, 0, 0], [0, 0, 190])
    frame = pd.DataFrame(
        {
            "note": np.char.add(np.where(sun, "Un café ", "Un cafe "), fillers),
            "title": np.where(sun, "hot day", "wet day"),
            "day": saturdays + np.where(sun, 0, 3),
            "photo": [normalise(picture(colour)) for colour in colours],
        }
    )
    frame.iloc[:2] = None
    return frame.assign(y=np.where(sun, "sun", "rain"))


KINDS = {"note": "text", "title": "text", "photo": "image"}


def error_of(case, predictions, part="dev"):
    """The share wrong, or the mean squared error as a share of the variance."""
    table, target, split = case
    actual = truth(table, target)[split.positions(part)]
    predicted = predictions.of(split.ids_in(part)).values
    if target.classes:
        return np.mean(actual != predicted)
    return np.mean((actual - predicted) ** 2) / actual.var()


def stored(value):
    file = io.BytesIO()
    value.save(file)
    return file.getvalue()


def reloaded(predictor):
    return Predictor.load(io.BytesIO(stored(predictor)))
