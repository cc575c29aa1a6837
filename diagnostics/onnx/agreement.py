"""Holds our predictions against the team's own, and looks for the cause when they differ."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from diagnostics.errors import Refused
from diagnostics.onnx.binding import Binder, scaled_feeds
from diagnostics.onnx.declaration import Agreement, Declaration
from diagnostics.onnx.guessing import categories_of
from diagnostics.onnx.predicting import graph_of, predict_ids
from diagnostics.phrases import some
from diagnostics.predictions import Predictions
from diagnostics.predictor.compiled import Ints
from diagnostics.progress import Progress

# Room for another machine's arithmetic, and for figures that were rounded when they were saved.
PROBABILITY_SLACK = 0.01
QUANTITY_SLACK = 0.001
# Each other declaration is tried on so many rows first.
_SCREENED = 3

# What to say of a change, and the fields that it sets.
Change = tuple[str, dict[str, Any]]

_PLAIN: dict[str, Any] = {"mean": (), "std": ()}
_SCALINGS: list[Change] = [
    ("pixels run from 0 to 1", {"pixels": "0..1", **_PLAIN}),
    ("pixels run from 0 to 255", {"pixels": "0..255", **_PLAIN}),
    ("pixels run from -1 to 1", {"pixels": "-1..1", **_PLAIN}),
    (
        "pixels are standardised with ImageNet's mean and deviation",
        {"pixels": "0..1", "mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)},
    ),
    (
        "pixels are centred as Keras centres them for ResNet and VGG",
        {"pixels": "0..255", "mean": (103.939, 116.779, 123.68), "std": ()},
    ),
]


def check_agreement(
    binder: Binder, declared: Declaration, theirs: Predictions, train: Ints, progress: Progress
) -> Agreement:
    def predict(trying: Declaration, ids: Ints) -> Predictions:
        return predict_ids(binder.bind(trying), binder.table, ids)

    ours, count = predict(declared, theirs.ids), len(theirs.ids)
    differ = _differ(ours, theirs)
    if not differ.any():
        return Agreement(True, f"Our predictions agree with yours in all {count:,} rows checked.")
    found = (
        f"Our predictions differ from yours in {differ.sum():,} of the {count:,} rows checked, "
        f"at ids {some(theirs.ids[differ].tolist())}."
    )
    kinds = _image_changes(declared) if declared.pixels else _table_changes(binder, declared, train)
    # Those that differ go first, since they rule out the most.
    first = theirs.of(np.sort(theirs.ids[np.argsort(~differ, kind="stable")[:_SCREENED]]))
    causes, remedy = _search(declared, kinds, predict, (first, theirs), binder, progress)
    if remedy:
        cause = f"The likely cause is {', and '.join(causes)}. With that, they all agree."
    elif ours.probabilities is None and _in_step(ours, theirs):
        cause = (
            "The likely cause is scaling: the two rise and fall together, so the model seems to "
            "predict a scaled or logged target. Undo that inside the model, and export it again."
        )
    else:
        cause = (
            "No usual change of preprocessing or class order explains it. Check that the export "
            "is of the same weights in evaluation mode, and that you predicted the rows as this "
            "site gives them."
        )
    return Agreement(False, f"{found} {cause}", remedy)


def _differ(ours: Predictions, theirs: Predictions) -> NDArray[np.bool_]:
    if ours.probabilities is None:
        slack = QUANTITY_SLACK * (np.abs(theirs.values) + theirs.values.std())
        return np.asarray(np.abs(ours.values - theirs.values) > slack)
    # A near tie may fall either way.
    chosen = ours.probabilities[np.arange(len(ours.ids)), theirs.values.astype(int)]
    differ = ours.probabilities.max(axis=1) - chosen > 2 * PROBABILITY_SLACK
    if theirs.probabilities is not None:
        differ |= np.abs(ours.probabilities - theirs.probabilities).max(axis=1) > PROBABILITY_SLACK
    return np.asarray(differ)


def _in_step(ours: Predictions, theirs: Predictions) -> bool:
    order = np.argsort(ours.values)
    rises = np.diff(theirs.values[order])
    return bool(len(np.unique(ours.values)) >= 5 and (rises >= 0).all() and rises.any())


def _search(
    declared: Declaration,
    kinds: list[list[Change]],
    predict: Callable[[Declaration, Ints], Predictions],
    stages: tuple[Predictions, ...],
    binder: Binder,
    progress: Progress,
) -> tuple[list[str], Declaration | None]:
    """The fewest changes, at most one of each kind, under which every row agrees."""
    classes = binder.target.classes
    others = [[it for it in kind if replace(declared, **it[1]) != declared] for kind in kinds]
    picks = product(*([None, *kind] for kind in others))
    tries = sorted(([it for it in pick if it] for pick in picks), key=len)
    best: tuple[list[str], Declaration | None] = [], None
    for done, changes in enumerate(tries):
        if best[1] and len(changes) >= len(best[0]):
            break
        progress(done / len(tries), "Looking for the cause")
        trying = replace(declared, **{k: v for _, fields in changes for k, v in fields.items()})
        causes = [cause for cause, _ in changes]
        # A change that the graph cannot take is not the cause.
        with suppress(Refused):
            moves: Ints | None = None
            for theirs in stages:
                if (moves := _agreeing_order(predict(trying, theirs.ids), theirs)) is None:
                    break
            if moves is None:
                continue
            if (moves != np.arange(len(moves))).any():
                now = [classes[moves[at]] for at in graph_of(binder.bind(trying)).order]
                trying = replace(trying, classes=tuple(now))
                causes.append(f"class order: the model's outputs are {some(now)}")
            if best[1] is None or len(causes) < len(best[0]):
                best = causes, trying
    return best


def _agreeing_order(ours: Predictions, theirs: Predictions) -> Ints | None:
    """Which of their classes each of ours is, if some such order makes all rows agree."""
    shares = ours.probabilities
    if not _differ(ours, theirs).any():
        return np.arange(0 if shares is None else shares.shape[1])
    if shares is None:
        return None
    same = np.eye(shares.shape[1])
    if theirs.probabilities is None:
        # Classes that neither side names stay where they are.
        fit = same[ours.values.astype(int)].T @ same[theirs.values.astype(int)] + 1e-6 * same
    else:
        fit = shares.T @ theirs.probabilities
    moves: Ints = linear_sum_assignment(fit, maximize=True)[1]
    moved = replace(ours, probabilities=shares[:, np.argsort(moves)])
    return None if _differ(moved, theirs).any() else moves


def _image_changes(declared: Declaration) -> list[list[Change]]:
    side = max(declared.size or (0, 0))
    orders = () if declared.channels == "grey" else ("rgb", "bgr")
    return [
        [(f"channel order: the model takes {it.upper()}", {"channels": it}) for it in orders],
        [(f"scaling: {words}", fields) for words, fields in _SCALINGS],
        [
            ("resizing: the whole image is squeezed in", {"resize": None}),
            *(
                (f"resizing: the centre is cut from a shorter side of {it}", {"resize": it})
                for it in (side, round(side * 256 / 224))
            ),
        ],
        [
            (f"resampling: it is {it}", {"resample": it})
            for it in ("bilinear", "bicubic", "nearest")
        ],
    ]


def _table_changes(binder: Binder, declared: Declaration, train: Ints) -> list[list[Change]]:
    return [
        [
            ("scaling: the model takes the numbers as they are", _PLAIN),
            _standardised(binder, declared, train),
        ],
        [
            (f"gaps: a missing number is {words}", {"missing_number": it})
            for words, it in (("NaN", None), ("0", 0.0))
        ],
        [
            (f"gaps: a missing category is {words}", {"missing_code": it})
            for words, it in (("NaN", None), ("-1", -1.0))
        ],
        list(_coded_from_train(binder, declared, train)),
    ]


def _standardised(binder: Binder, declared: Declaration, train: Ints) -> Change:
    feeds = graph_of(binder.bind(declared)).feeds
    names = [
        it.column for feed in feeds if feed.name in scaled_feeds(feeds) for it in feed.features
    ]
    numbers = binder.table.frame.loc[train].select_dtypes("number")
    mean, std = numbers.mean().fillna(0), numbers.std(ddof=0).replace(0, 1).fillna(1)
    fields = {
        "mean": tuple(float(mean.get(name, 0)) for name in names),
        "std": tuple(float(std.get(name, 1)) for name in names),
    }
    return "scaling: numbers are standardised with the training rows' mean and deviation", fields


def _coded_from_train(binder: Binder, declared: Declaration, train: Ints) -> Iterator[Change]:
    """An encoder that was fitted on train has no code for a category that train lacks."""
    table = binder.table
    coded = {it for listed in declared.inputs.values() for it in listed}
    seen = {
        name: tuple(sorted(table.frame.loc[train, name].dropna().unique()))
        for name in table.frame.select_dtypes("category")
        if name in coded
    }
    if fewer := {name: it for name, it in seen.items() if it != categories_of(table, name)}:
        yield "category codes: only the training rows' categories have one", {"categories": fewer}
