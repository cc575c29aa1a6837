"""Spoilt predictors. One that loads must then answer soundly, or refuse the rows."""

import io
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import pytest

from diagnostics import arrays, packing
from diagnostics.predictor import Predictor
from diagnostics.predictor.predictor import FORMAT
from diagnostics.recipe import Recipe
from diagnostics.training import train
from tests.backbones import install
from tests.diagnostics.multitask.test_label_training import prepared
from tests.diagnostics.onnx.test_declaring import COLOURS, HOUSES, PHOTOS, stored
from tests.diagnostics.training import problems
from tests.examples import songs
from tests.fuzzing.damage import bend, flip, repack, rewrite
from tests.graphs import linear, mean_colour

SMALL = {"forest": {"n_estimators": 2}, "boosting": {"max_iter": 3}, "mlp": {"max_iter": 3}}
KINDS = [*problems.EVERY_CASE, ("tree", "multilabel"), ("mlp", "multilabel")]


@cache
def _trained(model, task):
    if task == "multilabel":
        table, target, split = prepared(songs(80))
    else:
        frame = problems.mixed_frame(task, 60).assign(
            note=lambda it: "a " + it["job"], day=np.arange(60).astype("datetime64[D]")
        )
        table, target, split = problems.problem(frame, note="text", member="boolean")
    predictor = train(table, target, split, Recipe(model, SMALL.get(model, {}))).predictor
    # Trees go another way from 64 rows on.
    ids = np.resize(table.frame.index, 70)
    return predictor, table.rows(ids, [column.name for column in predictor.inputs])


@cache
def _embedding():
    frame = problems.every_kind(20)[["note", "photo", "y"]]
    table, target, split = problems.problem(frame, **problems.KINDS)
    predictor = train(table, target, split, Recipe("linear", features="pretrained")).predictor
    return predictor, table.rows(table.frame.index[1:4], ["note", "photo"])


@cache
def _uploaded(images):
    if images:
        return stored(mean_colour(), PHOTOS, COLOURS), PHOTOS.rows(np.arange(2), ["image"])
    predictor = stored(linear([[1, 2, 3], [3, 2, 1]]), HOUSES, COLOURS, missing_code=0)
    return predictor, HOUSES.rows(np.arange(3), ["town", "area"])


def _answers(predictor, rows):
    answer = predictor.predict_rows(rows)
    assert len(answer.predictions) == len(rows)
    if answer.probabilities is not None:
        assert answer.probabilities.shape == (len(rows), len(predictor.target.classes))
    return answer.predictions


def _spoil(predictor, random):
    header, held = packing.pack(predictor)
    document, held = json.loads(header), dict(held)
    if random.random() < (0.5 if len(held) > 1 else 0.9):
        rewrite(document, random)
    else:
        name = random.choice(list(held))
        held[name] = bend(held[name], random)
    header = msgspec.Raw(json.dumps(document))
    arrays.save(file := io.BytesIO(), "predictor", FORMAT, header, held)
    return Predictor.load(file)


def container(random):
    predictor, rows = _trained("linear", "binary")
    data = problems.stored(predictor)
    if random.random() < 0.5:
        _answers(Predictor.load(io.BytesIO(repack(data, random))), rows)
    else:
        # Checksums guard every member, so what still loads is the same model.
        loaded = Predictor.load(io.BytesIO(flip(data, random)))
        assert _answers(loaded, rows) == _answers(predictor, rows)


def fitted(random):
    predictor, rows = _trained(*random.choice(KINDS))
    _answers(_spoil(predictor, random), rows[: random.choice([3, 70])])


def pretrained(random):
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        install(Path(folder), patch)
        predictor, rows = _embedding()
        _answers(_spoil(predictor, random), rows)


def declared_graph(random):
    predictor, rows = _uploaded(random.random() < 0.5)
    spoilt = _spoil(predictor, random)
    if np.array_equal(spoilt.fitted.model, predictor.fitted.model):
        vars(spoilt.fitted)["keeper"] = predictor.fitted.keeper  # Saves starting a process.
    _answers(spoilt, rows)


def onnx_file(random):
    data = flip(linear([1, 2], then="Relu").SerializeToString(), random)
    _answers(stored(data), [{"town": "Ely", "area": 2}])


PREDICTORS = (container, fitted, fitted, fitted, pretrained, declared_graph, onnx_file)
