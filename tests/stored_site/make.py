"""`python -m tests.stored_site.make NAME` adds NAME.zip and NAME.json beside this file.

They are a backup of an example site, and what its predictors answered. Add a pair when a release
brings a new kind of predictor or stored format. Never remake an old one: it stands for the sites
that are out there.
"""

import base64
import io
import json
import os
import sys
import tempfile
import zipfile
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import django
import numpy as np
import pandas as pd
import pytest

from tests import backbones, graphs
from tests.examples import MOODS, as_csv, customers, songs

FAMILIES = ("linear", "tree", "forest", "boosting", "mlp", "knn", "naive_bayes", "kernel")
SMALL = {"forest": {"n_estimators": 10}, "boosting": {"max_iter": 20}}


def rows_of(frame, *answers):
    return json.loads(frame.drop(columns=list(answers)).head(12).to_json(orient="records"))


def rentals(rows=150):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D")
    count = 50 + 30 * (days.day_of_week > 4) + 2 * days.month + rng.normal(0, 3, rows)
    return pd.DataFrame({"day": days.strftime("%Y-%m-%d"), "rentals": np.round(count, 1)})


def furnish():
    """By kind of predictor: its run, and the rows to ask it about."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from projects.runs.models import Run
    from projects.teams.actions import create_project
    from tests.classroom import Classroom
    from tests.scenes import make_split, post, train, upload

    classroom, kinds = Classroom(), {}
    ada, team = classroom.ada, SimpleNamespace(owner=classroom.ada, project=classroom.red)

    def start(name, content, target, file="example.csv"):
        team.project = create_project(f"Example: {name}", by=ada.user)
        return make_split(team, upload(team, content, file), target)

    split = make_split(team, upload(team, as_csv(customers(200))))
    asked = rows_of(customers(seed=1), "left")
    asked[0] |= {"calls": None, "plan": "never seen"}
    for family in FAMILIES:
        kinds[family] = train(team, split, family, params=SMALL.get(family, {})), asked
    body = {
        "file": SimpleUploadedFile("rule.onnx", graphs.by_tenure()),
        "declaration": json.dumps({"inputs": {"x": ["tenure"]}}),
    }
    model = post(ada, f"splits/{split.pk}/onnx-models/", body, format="multipart")
    run = Run.objects.get(pk=post(ada, f"onnx-models/{model['id']}/runs/")["id"])
    kinds["onnx"] = run, [{"tenure": row["tenure"]} for row in asked]
    hand_in(classroom, kinds["tree"][0])

    split, asked = start("dates", as_csv(rentals()), "rentals"), rows_of(rentals(), "rentals")
    kinds["dates"] = train(team, split, "linear"), asked

    split, asked = start("labels", as_csv(songs(150)), MOODS), rows_of(songs(seed=1), *MOODS)
    kinds["multi-label"] = train(team, split, "linear"), asked
    kinds["multi-label network"] = train(team, split, "mlp"), asked

    reviews = backbones.reviews(100)
    split, asked = start("text", as_csv(reviews), "liked"), rows_of(reviews, "liked")
    kinds["text"] = train(team, split, "linear"), asked
    kinds["pretrained text"] = train(team, split, "linear", features="pretrained"), asked

    split = start("images", backbones.marked_photos(20), "label", "example.zip")
    with zipfile.ZipFile(io.BytesIO(backbones.marked_photos(2))) as photos:
        asked = [{"image": base64.b64encode(photos.read(it)).decode()} for it in photos.namelist()]
    kinds["images"] = train(team, split, "linear"), asked
    kinds["pretrained images"] = train(team, split, "linear", features="pretrained"), asked
    return kinds


def hand_in(classroom, run):
    from django.utils import timezone

    from projects.reviews.submitting import Work, submit
    from tests import tallying

    tally = tallying.start(classroom.ada, run, size=3)
    for person in classroom.ada, classroom.ben:
        assert tallying.mark(person, tally, 1, "blurry", note="An example.").status_code == 200
    due = timezone.now() + timedelta(days=1)
    milestone = classroom.course.milestones.create(title="Example", due=due)
    work = Work("An example of reasoning.", "Prune it.", run, tally=tally)
    submit(classroom.red, milestone, work, by=classroom.ada.user)


def answer_of(run, rows):
    from diagnostics.predictor import Predictor

    with run.predictor.open("rb") as file:
        answer = Predictor.load(file).predict_rows(rows)
    said = {"predictions": answer.predictions, "probabilities": answer.probabilities}
    return json.loads(json.dumps(said, default=np.ndarray.tolist))


def main(name):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    from projects.keeping.backup.writing import back_up
    from serving.actions import deploy

    path = Path(__file__).with_name(f"{name}.zip")
    if path.exists():
        sys.exit(f"{path} exists. Choose a new name.")
    setup_test_environment()
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        backbones.install(Path(folder), patch)
        kinds = furnish()
        expected = {
            kind: {"run": run.pk, "rows": rows, **answer_of(run, rows)}
            for kind, (run, rows) in kinds.items()
        }
        run = kinds["boosting"][0]
        deployment, key = deploy(run, by=run.by)
    back_up(path)
    lines = ",\n".join(f"{json.dumps(kind)}: {json.dumps(it)}" for kind, it in expected.items())
    deployed = json.dumps({"slug": deployment.slug, "key": key})
    text = f'{{"format": 1, "deployed": {deployed}, "kinds": {{\n{lines}\n}}}}\n'
    path.with_suffix(".json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
