"""Pretrained features against pixels and word counts: accuracy, and the time that reuse saves."""

import os
import tempfile
from functools import partial

import numpy as np

from benchmarks.harness import Skipped, real_file, seconds, show
from diagnostics import Refused, diagnose
from diagnostics.goal_setting import propose_goal
from diagnostics.pretrained.backbones import BACKBONES, models_folder, read_weights
from diagnostics.pretrained.memory import FolderShelf, remembering
from diagnostics.reading import ReadOptions, read_file
from diagnostics.recipe import Recipe
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.training import train
from diagnostics.truth import truth

# The place of each file's target among its columns, where it is not called "label".
FILES = {"images/trashnet-600.zip": None, "text/amazon_cells_labelled.txt": -1, "text/spam.csv": 0}
MODELS = ("linear", "boosting")


def cross_validated(table, target, model, features):
    """Accuracy on the train and dev rows, each predicted by a fit that had not seen it."""
    split = make_split(table, target, SplitPlan())
    folds = train(table, target, split, Recipe(model, features=features), folds=True).outputs.folds
    labels = truth(table, target)
    right = [
        fold.held_out.values == labels[np.searchsorted(split.ids, fold.held_out.ids)]
        for fold in folds
    ]
    return f"{np.concatenate(right).mean():.1%} of {sum(map(len, right)):,}"


def main() -> None:
    paths = {name: real_file(name) for name in FILES}
    try:
        for backbone in BACKBONES.values():
            read_weights(backbone)
    except Refused as refusal:
        raise Skipped(refusal.message) from refusal
    times, scores = [], []
    with tempfile.TemporaryDirectory() as empty:
        # The weights stay where they are, but no earlier embeddings are found.
        os.environ |= {"MLROUNDS_MODELS_DIR": str(models_folder()), "MLROUNDS_DATA_DIR": empty}
        for name, place in FILES.items():
            table = read_file(paths[name], ReadOptions()).table
            column = "label" if place is None else table.columns[place].name
            run = partial(diagnose, paths[name], column, "linear", on_read=lambda _: None)
            transfer = partial(run, features="pretrained")
            times.append((name, seconds(run), seconds(transfer), seconds(transfer)))
            target = propose_goal(table, column).target
            with remembering(FolderShelf()):
                for model in MODELS:
                    both = (
                        cross_validated(table, target, model, it) for it in (None, "pretrained")
                    )
                    scores.append((name, model, *both))
    show("Accuracy by cross-validation", ("File", "Model", "From scratch", "Pretrained"), scores)
    show("Seconds for diagnose", ("File", "From scratch", "Pretrained", "Pretrained again"), times)
