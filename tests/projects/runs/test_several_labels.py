import io
from types import SimpleNamespace

import mlrounds_client
import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from diagnostics.hiding import hide_test_labels
from projects.datasets.seal import visible_table
from projects.runs.models import Run
from projects.runs.rows import predicted_rows
from projects.tallies.models import Tally
from projects.teams.actions import create_project
from tests.examples import MOODS, as_csv, songs
from tests.scenes import make_split, post, train, upload

YES = ("1", "yes", "true")


@pytest.fixture
def split(team, jobs_run):
    return make_split(team, upload(team, as_csv(songs())), MOODS)


def get(team, route):
    reply = team.owner.api.get(f"/api/v1/{route}")
    assert reply.status_code == 200, reply.content
    return reply.json()


def micro_error(rows, names=MOODS):
    cells = [(row["actual"][it], row["predicted"][it]) for row in rows for it in names]
    known = np.isin([cell for cell in cells if cell[0] is not None], YES)
    return 1 - f1_score(*known.T)


def dev_rows(run):
    return [vars(row) for row in predicted_rows(run, "dev")[:]]


def test_the_report_scores_the_known_labels_of_the_listed_predictions(team, run):
    (goal,) = get(team, f"projects/{team.project.pk}/goals/")["results"]
    assert (goal["target"], goal["task"], goal["metric"]) == (MOODS, "multilabel", "f1")
    report = get(team, f"runs/{run.pk}/")["report"]
    assert report["errors"]["dev"]["value"] == pytest.approx(micro_error(dev_rows(run)))
    for name, label in zip(MOODS, report["labels"], strict=True):
        wanted = micro_error(dev_rows(run), [name])
        assert label["report"]["errors"]["dev"]["value"] == pytest.approx(wanted)
    first = get(team, f"runs/{run.pk}/predictions/?part=dev")["results"][0]
    assert [*first["actual"]] == [*first["predicted"]] == MOODS
    assert not {*first["inputs"]} & {*MOODS}


def test_every_label_is_sealed_until_the_look_scores_them_all(team, split, run):
    parts, table = split.load(), split.dataset.load()
    assert visible_table(split.dataset).frame.loc[parts.ids_in("test"), MOODS].isna().all(axis=None)
    hidden = hide_test_labels(table, run.aim(run.goal), parts, ())
    assert hidden.table.frame.loc[hidden.split.ids_in("test"), MOODS].isna().all(axis=None)
    assert [*hidden.answers.frame] == MOODS
    team.owner.pages.post(f"/runs/{run.pk}/test/")
    rows = get(team, f"runs/{run.pk}/predictions/?part=test")["results"]
    assert len(rows) == split.sizes["test"]
    assert run.test_look.error.value == pytest.approx(micro_error(rows))


@pytest.mark.parametrize("label", ["", "fast"])
def test_a_tally_holds_the_rows_with_any_or_with_one_label_wrong(team, run, label):
    names, rows = [label] if label else MOODS, dev_rows(run)
    made = post(team.owner, f"runs/{run.pk}/tallies/", {"label": label})
    wrong = [
        r for r in rows if any(r["actual"][it] not in (None, r["predicted"][it]) for it in names)
    ]
    items = Tally.objects.get().items.all()
    assert {it.row for it in items} == {row["id"] for row in wrong}
    assert all(it.example.label != it.example.predicted for it in items)
    assert get(team, f"tallies/{made['id']}/")["dev_error"] == pytest.approx(
        micro_error(rows, names)
    )
    later = train(team, run.split, "linear")
    assert b"fixed" in team.owner.pages.get(f"/tallies/{made['id']}/runs/{later.number}/").content


def test_what_takes_one_label_says_so(team, run):
    reply = team.owner.api.post(f"/api/v1/runs/{run.pk}/tallies/", {"label": "slow"})
    assert reply.status_code == 400 and b"not one of the labels" in reply.content
    reply = team.owner.pages.post(f"/runs/{run.pk}/labels/", {"kind": "queue"})
    assert b"do not apply to several labels" in reply.content
    assert not run.labellings.exists()


def test_a_new_goal_rescores_the_run_without_training(team, run):
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": MOODS, "average": "macro"})
    each = [micro_error(dev_rows(run), [name]) for name in MOODS]
    assert Run.objects.get().evaluation.dev_error == pytest.approx(np.mean(each))


def send(team, split, content, name="said.csv"):
    body = {"file": SimpleUploadedFile(name, content)}
    reply = team.owner.api.post(f"/api/v1/splits/{split.pk}/predictions/", body, format="multipart")
    return get(team, f"runs/{reply.json()['id']}/")


def test_probabilities_sent_from_outside_score_as_the_run_that_made_them(team, split):
    run = train(team, split, "linear")
    said = run.load_outputs().predictions
    frame = pd.DataFrame(said.probabilities, pd.Index(said.ids, name="row_id"), MOODS)
    frame = frame.add_prefix("probability of ").reset_index()
    errors = send(team, split, as_csv(frame))["report"]["errors"]
    assert errors["dev"] == run.evaluation.stored["errors"]["dev"]
    assert "“predicted sad” or" in send(team, split, as_csv(frame.iloc[:, :3]))["error"]
    frame.iloc[0, 1] = np.nan
    assert "only some labels" in send(team, split, as_csv(frame))["error"]


def test_the_client_sends_a_model_of_several_labels(team, split, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = io.BytesIO(team.owner.pages.get(f"/splits/{split.pk}/rows.parquet").getvalue())
    data = mlrounds_client.Split(file)
    marks = data.y_train.astype(object).isin([1, *YES])
    model = RandomForestClassifier(5, random_state=0).fit(data.X_train, marks)
    report = send(team, split, data.log(model).path.read_bytes(), "said.parquet")["report"]
    known, actual = data.y_dev.notna().to_numpy(), data.y_dev.astype(object).isin([1, *YES])
    wanted = f1_score(actual.to_numpy()[known], model.predict(data.X_dev)[known])
    assert report["errors"]["dev"]["value"] == pytest.approx(1 - wanted)


def test_a_shared_task_holds_no_test_label_and_still_scores_a_look(classroom, jobs_run):
    project = create_project("Songs", by=classroom.instructor.user)
    own = SimpleNamespace(owner=classroom.instructor, project=project)
    source = make_split(own, upload(own, as_csv(songs())), MOODS)
    page = classroom.url(f"task/new/{source.pk}/")
    assert classroom.instructor.pages.post(page, {"name": "Moods", "looks": 1}).status_code == 302
    split = classroom.red.splits.get()
    assert split.dataset.load().frame.loc[split.load().ids_in("test"), MOODS].isna().all(axis=None)
    assert classroom.ada.pages.get(split.get_absolute_url()).status_code == 200
    run = train(SimpleNamespace(owner=classroom.ada), split, "linear")
    look = classroom.ada.api.post(f"/api/v1/runs/{run.pk}/test-looks/").json()
    assert 0.05 < look["error"]["value"] < 0.3
    assert classroom.instructor.pages.get(classroom.url("task/")).status_code == 200
