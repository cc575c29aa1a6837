"""Served labels equal the scored ones on all dev rows, on the site and in an export."""

import json
import os
import subprocess
import sys
import sysconfig
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.knobs import MODELS
from projects.runs.models import Run
from projects.teams.actions import add_member, create_project
from tests.backbones import install, marked_photos, reviews
from tests.examples import MOODS, as_csv, customers, songs
from tests.graphs import by_tenure, linear, model_of, node, port
from tests.scenes import make_split, post, train, upload
from tests.serving.export.folders import compiled, dev_of, unpack

ROWS = 120
SMALL = {
    "forest": {"n_estimators": 5},
    "boosting": {"max_iter": 5, "min_samples_leaf": 5},
    "mlp": {"hidden_layer_sizes": [8], "max_iter": 20, "learning_rate_init": 0.05},
}


def table():
    """Every kind of column but images, each with gaps."""
    rng = np.random.default_rng(0)
    frame = customers(ROWS)
    frame["review"] = reviews(ROWS)["review"]
    frame["paperless"] = rng.choice(["yes", "no"], ROWS)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, ROWS), "D")
    frame["joined"] = days.strftime("%d/%m/%Y")
    for name in "review", "paperless", "joined":
        frame[name] = frame[name].mask(rng.random(ROWS) < 0.1)
    return pd.concat([frame, songs(ROWS)], axis=1)


def new_split(team, content, name, target):
    """In a project of its own, since one target must not be sealed against another."""
    owner = team.owner.user
    team.project = create_project(f"{name} {target}", by=owner)
    add_member(team.project, team.member.user.email, "member", by=owner)
    return make_split(team, upload(team, content, name), target)


def uploaded(team, split, graph, **declaration):
    body = {"file": SimpleUploadedFile("own.onnx", graph), "declaration": json.dumps(declaration)}
    model = post(team.owner, f"splits/{split.pk}/onnx-models/", body, format="multipart")
    return Run.objects.get(pk=post(team.owner, f"onnx-models/{model['id']}/runs/")["id"])


def every_run(team):
    for target in "left", "plan", "bill", MOODS:
        split = new_split(team, as_csv(table()), "table.csv", target)
        for model in MODELS:
            if (model, target) != ("naive_bayes", "bill"):
                yield train(team, split, model, params=SMALL.get(model, {}))
        if target == "left":
            yield uploaded(team, split, by_tenure(), inputs={"x": ["tenure"]})
            yield train(team, split, "linear", features="pretrained")
        if target in ("plan", "bill"):
            graph = linear([[-0.1, 0, 0.1]] if target == "plan" else [0.5], [3, 1, -3])
            yield uploaded(team, split, graph.SerializeToString(), inputs={"x": ["tenure"]})
    split = new_split(team, marked_photos(), "photos.zip", "label")
    for model in MODELS:
        yield train(team, split, model, params=SMALL.get(model, {}))
    yield train(team, split, "linear", features="pretrained")
    yield uploaded(team, split, two_colours().SerializeToString())


def two_colours():
    """Its logits are the means of the blue and the red channel."""
    nodes = [
        node("ReduceMean", ["x", "axes"], ["means"], keepdims=0),
        node("Gather", ["means", "channels"], ["y"], axis=1),
    ]
    return model_of(nodes, [port("x", [1, 3, 8, 8])], axes=[2, 3], channels=[2, 0])


def answers_of(folders):
    """One process for all that need the same libraries, since each start costs seconds."""
    alike, answers = defaultdict(list), {}
    for folder in folders:
        alike[(folder / "requirements.txt").read_text()].append(folder)
    script, packages = Path(__file__).with_name("isolated.py"), sysconfig.get_path("purelib")
    for group in alike.values():
        command = [sys.executable, "-I", "-S", script, packages, compiled(group[0]), *group[1:]]
        done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.defpath})
        assert done.returncode == 0, done.stderr
        answers |= zip(group, map(json.loads, done.stdout.splitlines()), strict=True)
    return answers, len(alike)


def test_hosted_and_exported_answers_are_the_scored_ones(
    team, jobs_run, serve, tmp_path, monkeypatch
):
    install(tmp_path / "data", monkeypatch)
    runs = {unpack(team, run, tmp_path): run for run in every_run(team)}
    for folder, run in runs.items():
        (folder / "request.json").write_text(json.dumps(dev_of(run)[0]))
    exported, sets_of_libraries = answers_of(list(runs))
    assert sets_of_libraries == 6

    for folder, run in runs.items():
        request, scored = dev_of(run)
        hosted = serve(run)(request).json()
        assert exported[folder] | {"id": ""} == hosted | {"id": ""}, folder.name
        labels = [row.predicted for row in scored]
        # An ONNX model works in single precision.
        rounded = run.recipe.claims and not hosted["classes"]
        assert hosted["predictions"] == (pytest.approx(labels) if rounded else labels), folder.name

    predictors = [run.load_predictor() for run in runs.values()]
    kinds = {column.type for it in predictors for column in it.inputs}
    assert kinds == {"number", "category", "boolean", "date", "text", "image"}
    tasks = {it.target.task for it in predictors}
    assert tasks == {"binary", "multiclass", "regression", "multilabel"}
