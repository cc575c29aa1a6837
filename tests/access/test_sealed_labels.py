"""Every label is a number that no other cell has, so that it is known wherever it shows."""

import io
import json
import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from projects.datasets.models import Dataset
from projects.datasets.seal import seal_on, visible_table
from projects.runs.models import Run
from projects.semester.sharing import telltale_columns
from serving.traffic.models import KeptRow
from tests import examples
from tests.access import scene
from tests.access.walking import read_everything
from tests.graphs import by_tenure
from tests.scenes import make_split, post, train, upload

TARGETS = ["left", "worth"]
# Where the rows that were drawn before they were sealed still show.
OF_SAMPLES = re.compile("tallies/|/categories/|/labellings/")


def customers(rows):
    """Labels lie near one million or nine, and a linear model's answers and misses between."""
    rng, frame = np.random.default_rng(0), examples.customers(rows)
    frame[TARGETS] = rng.choice([1_000_000, 9_000_000], (rows, 2))
    frame[TARGETS] += rng.choice(np.arange(1_001, 9_999, 2), (rows, 2), replace=False)
    return frame


def labels_in(text):
    found = re.findall(r"(?<![\w.])[19],?00\d,?\d{3}(?!\d)", text)
    return {int(it.replace(",", "")) for it in found}


def send(person, route, content, **fields):
    body = {"file": SimpleUploadedFile("sent", content), **fields}
    return post(person, route, body, format="multipart")


def drawn_from(run):
    items = [*run.tallies.get().items.all(), *run.labellings.get().questions.all()]
    return {row.row for it in items for row in (it.example, *it.example.neighbours)}


def test_no_route_shows_a_label_that_a_later_split_has_sealed(classroom, jobs_run, monkeypatch):
    monkeypatch.setattr(scene, "customers", customers)
    monkeypatch.setattr(scene, "train", partial(train, model="linear"))
    ada, ids = classroom.ada, scene.furnish_red(classroom)
    KeptRow.objects.update(inputs=json.dumps(customers(1).assign(worth=0).iloc[0].to_dict()))
    team, run = SimpleNamespace(project=classroom.red, owner=ada), Run.objects.get(pk=ids["run"])
    first, dev = run.split.dataset, run.split.load().ids_in("dev")
    declared = json.dumps({"inputs": {"x": ["tenure"]}})
    onnx = send(ada, f"splits/{run.split_id}/onnx-models/", by_tenure(), declaration=declared)
    post(ada, f"runs/{run.pk}/test-looks/")

    # The run's input becomes the target, most of its rows are sealed, and the columns are renamed.
    later = make_split(team, first, "worth", plan={"test": 0.8, "dev": 0.1, "seed": 1})
    names = {"options": {"names": list("abcdef")}}
    renamed = post(ada, f"datasets/{first.pk}/readings/", names)

    sealed, labels = seal_on(first).ids, first.load().frame[TARGETS]
    assert dev[0] in sealed, "which would be a deployment's example"
    secret = set(labels.loc[sealed].to_numpy().flat)
    drawn = set(labels.loc[list(drawn_from(run))].to_numpy().flat)
    opened = set(labels["left"][run.split.load().ids_in("test")])
    ids |= {
        "dataset": [first.pk, renamed["id"]],
        "split": [run.split_id, later.pk],
        "dev_row": [dev[0], np.setdiff1d(dev, sealed)[0]],
        "onnx": onnx["id"],
    }
    # The scene sends the same file twice more, which the seal is not meant to follow.
    Dataset.objects.filter(uploads=ids["unsplit_upload"]).delete()
    ids["batch"] = []
    more = [
        f"/runs/{run.pk}/patterns/?show=all",
        f"/api/v1/runs/{run.pk}/examples/?show=all",
        f"/api/v1/runs/{run.pk}/predictions/?part=train",
        f"/datasets/{first.pk}/rows/?sort=-worth",
    ]
    leaks, seen = [], set()
    for place, text in read_everything(ada, ids, *more):
        seen |= (shown := labels_in(text))
        shown -= drawn if OF_SAMPLES.search(place) else set()
        shown -= opened if place.endswith("part=test") else set()
        leaks += [place] * bool(shown & secret)
    assert leaks == []
    assert seen >= set(labels.drop(sealed).to_numpy().flat) | opened


@pytest.mark.parametrize("renamed", ["before the split", "after the split"])
def test_a_target_that_two_files_name_differently_is_sealed_under_both(team, jobs_run, renamed):
    rows, other = customers(120), list(customers(1).rename(columns={"left": "gone"}))
    first = upload(team, examples.as_csv(rows[:60]))
    second = rows[60:] if renamed == "after the split" else rows[60:].set_axis(other, axis=1)
    grown = send(team.owner, f"datasets/{first.pk}/uploads/", examples.as_csv(second))["id"]

    def named(names):
        body = {"file": 1, "options": {"names": names}}
        return post(team.owner, f"datasets/{grown}/readings/", body)["id"]

    whole = grown if renamed == "after the split" else named(list(rows))
    test = make_split(team, Dataset.objects.get(pk=whole)).load().ids_in("test")
    parted = named(other) if renamed == "after the split" else grown
    shown = visible_table(Dataset.objects.get(pk=parted)).frame.loc[test]
    assert shown[["left", "gone"]].isna().all(axis=None)
    assert shown["worth"].notna().all()


def test_a_workbook_is_not_given_back_through_another_of_its_sheets(team, jobs_run):
    with pd.ExcelWriter(file := io.BytesIO()) as workbook:
        customers(60).to_excel(workbook, sheet_name="Rows", index=False)
        examples.songs(20).to_excel(workbook, sheet_name="Songs", index=False)
    dataset = upload(team, file.getvalue(), "both.xlsx")
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left"})
    songs = post(team.owner, f"datasets/{dataset.pk}/readings/", {"options": {"sheet": "Songs"}})
    path = f"/uploads/{Dataset.objects.get(pk=songs['id']).uploads.get().pk}/"
    assert team.owner.pages.get(path).getvalue() == file.getvalue()
    post(team.owner, f"datasets/{dataset.pk}/splits/")
    assert team.owner.pages.get(path).status_code == 403


def test_a_shared_task_withholds_a_serial_number_that_would_undo_the_shuffle(team, jobs_run):
    rows = examples.customers(150).sort_values("left")
    serials = np.random.default_rng(0).choice(10_000, (2, 150), replace=False)
    rows = rows.assign(serial=np.sort(serials[0]), points=serials[1])
    rows[["tenure", "bill"]] = np.random.default_rng(0).random((150, 2))
    split = make_split(team, upload(team, examples.as_csv(rows)))
    assert "serial" in telltale_columns(split)
    assert "points" not in telltale_columns(split)
