import base64

import numpy as np
import pytest

from diagnostics.metrics.draws import wilson
from projects.datasets.models import Dataset
from projects.datasets.seal import seal_on, visible_table
from serving.traffic.models import KeptRow
from tests.examples import MOODS, as_csv, customers, songs
from tests.scenes import make_split, post, train, upload
from tests.serving.conftest import swatch
from tests.serving.traffic.conftest import as_rows, new_customers


def truth_of(rows, target="left"):
    by_inputs = {(row["tenure"], row["bill"]): row[target] for row in rows}
    return lambda inputs: by_inputs[inputs["tenure"], inputs["bill"]]


def add_to_data(app):
    dataset = Dataset.objects.get(pk=post(app.team.member, f"{app.route}/datasets/")["id"])
    return dataset, dataset.splits.get()


def test_a_shift_shows_within_500_requests_after_much_steady_traffic(app):
    app.send(new_customers(6_000))
    assert app.get("drift/")["status"] == "steady"
    app.send([row | {"plan": "<gold>"} for row in new_customers(500, 2)], at_once=1)
    report = app.get("drift/")
    (unseen,) = [it for it in report["recent"]["drifts"] if it["kind"] == "unseen"]
    assert (unseen["column"], unseen["live"], unseen["examples"]) == ("plan", 1, ["<gold>"])
    assert "&lt;gold&gt;" in app.team.member.pages.get(f"/{app.route}/live/").text


def test_a_labelled_sample_puts_live_error_on_the_ladder(app, run, team):
    rows = new_customers(60)
    (answer,) = app.send(rows)
    assert "part-live" not in team.reviewer.pages.get(run.get_absolute_url()).text
    error = app.label(60, truth_of(rows))["error"]
    wrong = sum(row["left"] != said for row, said in zip(rows, answer["predictions"], strict=True))
    assert error == pytest.approx(vars(wilson(wrong, 60)) | {"n": 60})
    assert team.reviewer.api.get(f"/api/v1/runs/{run.pk}/live/").json()["live"]["error"] == error
    assert "60 random rows" in team.reviewer.pages.get(run.get_absolute_url()).text
    assert "dev to live" in team.reviewer.pages.get(f"/runs/{run.pk}/live-ladder.svg").text


def test_later_traffic_neither_displaces_a_sample_nor_joins_it(app):
    app.send(new_customers(30))
    first = app.label(12, lambda inputs: "no" if inputs["tenure"] > 5 else None)
    app.send(new_customers(3_000, 2))
    second = app.label(1, lambda inputs: "yes")
    assert (second["number"], second["labelled"], second["left"]) == (2, 1, 999)
    assert app.get("samples/")["results"][1] == first | {"left": 0}


def test_an_apps_labels_are_scored_apart_with_their_coverage(app, run):
    written, _ = app.send(new_customers(8), at_once=4)
    unwritten = app.call("predict", {"rows": new_customers(2)}).json()
    other = {"yes": "no", "no": "yes"}
    for answer, labels in [
        (written, ["yes"] * 4),
        (written, [other[written["predictions"][0]], *written["predictions"][1:]]),
        (unwritten, [None, unwritten["predictions"][1]]),
    ]:
        assert app.call("labels", {"id": answer["id"], "labels": labels}).status_code == 200
    app.recorder.flush()
    sent = app.get("sent-labels/")
    assert (sent["labelled"], sent["coverage"]) == (5, 0.5)
    assert sent["error"]["value"] == pytest.approx(0.2)
    assert app.team.member.api.get(f"/api/v1/runs/{run.pk}/live/").json()["live"] is None


def test_a_bad_label_is_refused_by_its_field(app):
    (answer,) = app.send(new_customers(2))
    for body, field in [
        ({"id": answer["id"], "labels": ["yes", "maybe"]}, "labels[1]"),
        ({"id": answer["id"], "labels": ["yes"]}, "labels"),
        ({"id": answer["id"]}, "labels"),
        ({"id": "' OR 1", "labels": []}, "id"),
        ({"id": "f" * 24, "labels": ["yes"]}, "id"),
    ]:
        reply = app.call("labels", body)
        assert (reply.status_code, reply.json()["field"]) == (400, field)
    assert app.call("labels", {}, key="wrong").status_code == 401


def test_labelled_traffic_becomes_dev_and_test_and_the_old_test_stays_sealed(app, run, team):
    old_test, rows = run.split.load().ids_in("test"), new_customers(100)
    app.send(rows)
    app.label(10, truth_of(rows))
    assert "at least 20" in team.member.api.post(f"/api/v1/{app.route}/datasets/").text
    KeptRow.objects.update(label=None)
    app.label(60, truth_of(rows))
    dataset, split = add_to_data(app)
    parts, frame = split.load(), dataset.load().frame
    live = frame[frame["source"] == "live traffic"]
    assert (parts.sizes["dev"], parts.sizes["test"]) == (30, 30)
    assert set(parts.ids_in("dev", "test")) == set(live.index)
    assert live["left"].tolist() == [truth_of(rows)(row) for _, row in live.iterrows()]
    assert set(parts.ids_in("unlabelled")) == set(old_test) <= set(seal_on(dataset).ids)
    assert visible_table(dataset).frame.loc[old_test, "left"].isna().all()
    assert train(team, split).evaluation.report.errors.dev.n == 30

    joined = KeptRow.objects.filter(dataset=dataset).first()
    assert (
        "Answered" not in team.member.pages.get(f"/samples/{joined.draw_id}/rows/{joined.pk}/").text
    )
    later = new_customers(20, 5)
    app.send(later)
    app.label(20, truth_of(later))
    grown = add_to_data(app)[1].load()
    assert (grown.sizes["dev"], grown.sizes["test"]) == (40, 40)
    assert np.array_equal(grown.parts[: len(parts.parts)], parts.parts)


def test_a_shared_tasks_data_takes_no_traffic(app, run, team):
    Dataset.objects.update(answers_file="answers")
    assert team.member.api.post(f"/api/v1/{app.route}/datasets/").status_code == 403


def test_traffic_fits_a_file_with_no_header_decimal_commas_and_dates(team, jobs_run, launch):
    frame = customers(200).drop(columns="left")
    frame["day"] = [f"{13 + at % 15}/03/2026" for at in range(200)]
    content = frame.to_csv(index=False, header=False, sep=";", decimal=",").encode()
    app = launch(train(team, make_split(team, upload(team, content), "column_4"), "linear"))
    sent = {"column_2": None, "column_3": "plus", "column_5": "2026-04-02"}
    app.send([sent | {"column_1": at + 0.125} for at in range(20)])
    app.label(20, lambda inputs: inputs["column_1"] * 1000)
    dataset, split = add_to_data(app)
    live = dataset.load(ids=split.load().ids_in("dev", "test")).frame
    assert live["column_1"].tolist() == [at + 0.125 for at in range(20)]
    assert (live["column_4"] == live["column_1"] * 1000).all()
    assert set(live["column_5"].astype(str)) == {"2026-04-02"}


def test_images_drift_are_labelled_and_join_the_data(image_run, launch):
    app, rng = launch(image_run), np.random.default_rng(0)
    colours = rng.integers(200, 256, (40, 3)).tolist()
    app.send([{"image": base64.b64encode(swatch(tuple(it))).decode()} for it in colours])
    assert any(it["column"] == "image" for it in app.get("drift/")["recent"]["drifts"])
    app.label(40, lambda inputs: str(rng.choice(["red", "blue"])))
    dataset, split = add_to_data(app)
    assert dataset.rows == 100
    assert [it.name for it in dataset.columns] == ["image", "label", "file", "source"]
    assert split.load().ids_in("dev", "test").min() >= 2**32


def test_several_labels_are_ticked_together(team, jobs_run, launch):
    app = launch(train(team, make_split(team, upload(team, as_csv(songs())), MOODS), "linear"))
    (answer,) = app.send(as_rows(songs(40, seed=1).assign(volume=3)))
    assert "loud" in {it["column"] for it in app.get("drift/")["recent"]["drifts"]}
    app.call("labels", {"id": answer["id"], "labels": answer["predictions"]})
    assert app.get("sent-labels/")["error"]["value"] == 0
    sample = app.label(29, lambda inputs: {"loud": 1, "fast": inputs["tempo"] > 0, "sad": None})
    row = KeptRow.objects.filter(label=None).first()
    page = f"/samples/{sample['id']}/rows/{row.pk}/"
    assert "Which of these apply?" in team.member.pages.get(page).text
    team.member.pages.post(page, {"ticks": ["fast"]})
    assert KeptRow.objects.get(pk=row.pk).truth == {"loud": "0", "fast": "yes", "sad": "false"}
    assert len(add_to_data(app)[1].load().ids_in("dev", "test")) == 30
