"""Runs from labels and predictions alone, and from a loss for each example."""

import io
import zipfile

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from diagnostics import diagnose
from projects.runs.models import Run
from tests.examples import as_csv
from tests.private import photos, picture, send_results, sound, speech, thumbnails, zipped
from tests.reviewing import hand_in, plan
from tests.scenes import post

pytestmark = pytest.mark.usefixtures("jobs_run")


def made(team, table, **options):
    parcel = send_results(team.member, team.project, table, **options)
    assert parcel["status"] == "done", parcel
    return Run.objects.get(pk=parcel["run"])


def refusal(team, table, **options):
    before = team.project.runs.count(), team.project.datasets.count()
    parcel = send_results(team.member, team.project, table, **options)
    assert parcel["status"] == "failed"
    assert (team.project.runs.count(), team.project.datasets.count()) == before
    return parcel["error"]


def page(team, path, **query):
    reply = team.member.pages.get(path, query, follow=True)
    assert reply.status_code == 200, path
    return reply.getvalue().decode()


def wrong(table, part):
    rows = table[table["part"] == part]
    return (rows["label"] != rows["predicted"]).mean()


def test_labels_and_predictions_alone_go_round_the_loop(team):
    table = photos()
    run = made(team, table, files=thumbnails(table["id"][:500]), reference=0.01)
    report = run.evaluation.report
    assert report.verdict == "variance"
    assert report.errors.dev.value == pytest.approx(wrong(table, "dev"))
    assert report.slices[0].rule == "light is night"
    assert {it.kind for it in report.baselines} == {"random", "majority"}
    assert "no baseline model was fitted" in page(team, f"/runs/{run.pk}/")
    assert "could not be checked" in page(team, f"/splits/{run.split_id}/")
    assert not run.parcel.file and not run.parcel.files

    tally = post(team.reviewer, f"runs/{run.pk}/tallies/", {"size": 100, "categories": ["Dark"]})
    for item in run.tallies.get().items.all():
        assert bool(item.example.image) == (item.row < 500)
        assert item.example.label == table["label"][item.row] and not item.example.neighbours
    assert "Grid view" in page(team, f"/tallies/{tally['id']}/")
    assert "data:image/jpeg" in page(team, f"/tallies/{tally['id']}/grid/")
    assert "data:image/jpeg" in page(team, f"/runs/{run.pk}/patterns/")
    kept = team.reviewer.pages.get(f"/runs/{run.pk}/rows/0/image")
    assert Image.open(io.BytesIO(kept.content)).size == (256, 256)
    assert team.member.pages.get(f"/runs/{run.pk}/rows/4/image").status_code == 404  # In test.
    for kind in ("humans", "queue"):
        post(team.member, f"runs/{run.pk}/labellings/", {"kind": kind, "size": 30})
        assert any(it.example.image for it in run.labellings.first().questions.all())

    rows = pd.read_csv(io.StringIO(page(team, f"/datasets/{run.split.dataset_id}/rows.csv")))
    assert rows["label"].isna().tolist() == (table["part"] == "test").tolist()
    assert team.member.api.get(f"/api/v1/runs/{run.pk}/predictions/?part=test").status_code == 403
    post(team.member, f"runs/{run.pk}/test-looks/")
    assert run.test_look.error.value == pytest.approx(wrong(table, "test"))

    for route, body in (
        (f"splits/{run.split_id}/runs/", {"model": "tree"}),
        (f"datasets/{run.split.dataset_id}/splits/", {}),
    ):
        reply = team.member.api.post(f"/api/v1/{route}", body)
        assert reply.status_code == 400 and "Your team keeps this data" in reply.text
    assert "Nothing can be trained here" in page(team, f"/splits/{run.split_id}/runs/new/")


def test_the_site_and_diagnose_agree_and_neither_fits_a_model(team):
    table = photos().drop(columns="light")
    here = diagnose(table, "label", prediction="predicted", split_column="part", reference=0.01)
    there = made(team, table, reference=0.01).evaluation.report
    for part in ("errors", "gaps", "verdict", "confusion", "baselines"):
        assert getattr(here, part) == getattr(there, part)
    assert {it.kind for it in here.baselines} == {"random", "majority"}


def test_a_milestone_shows_what_was_not_sent_and_what_was_not_checked(classroom):
    ada, red = classroom.ada, classroom.red
    parcel = send_results(ada, red, speech(100).query("part == 'dev'"))
    handed = hand_in(
        ada, red, plan(classroom).baseline, run=parcel["run"], reasoning="It is a start."
    )
    text = classroom.instructor.pages.get(handed.get_absolute_url()).text
    assert "not sent" in text and "undefined" not in text and "Lower the loss" in text
    assert "data checks found none" not in text


def test_later_runs_join_the_split_and_may_add_to_it(team):
    table = photos()
    only_dev = table[table["part"] == "dev"].drop(columns="light")
    first = made(team, only_dev, files=thumbnails(["p0"]))
    assert first.evaluation.verdict == "unclear"
    better = table.assign(predicted=table["predicted"].where(table.index < 200, table["label"]))
    second = made(team, better.sample(frac=1, random_state=0), parent_run=first.pk)
    assert second.split_id == first.split_id and team.project.goals.count() == 1
    assert second.evaluation.outcome == "better" and second.rank == 1
    assert second.evaluation.dev_error == pytest.approx(wrong(better, "dev"))
    assert second.split.sizes == {"train": 400, "dev": 400, "test": 200}
    assert second.evaluation.report.slices[0].rule == "light is night"
    assert team.member.pages.get(f"/runs/{second.pk}/rows/0/image").status_code == 200

    project = f"/projects/{team.project.pk}"
    for path in ("runs/", "runs/compare/", "report.html"):
        text = page(team, f"{project}/{path}")
        assert "not sent" in text and "undefined" not in text
    post(team.member, f"projects/{team.project.pk}/goals/", {"target": "label", "reference": 0.01})
    first.refresh_from_db()
    assert first.evaluation.goal.number == 2
    assert first.evaluation.dev_error == pytest.approx(wrong(table, "dev"))
    third = made(team, table.assign(light="dusk"))
    assert any("other values of “light”" in note for note in third.evaluation.report.notes)


def test_rows_that_differ_are_named_and_start_a_split_only_when_asked(team):
    table = photos(100)
    first = made(team, table, key="a")
    assert made(team, table, key="a") == first

    def changed(row, **cells):
        return table.assign(**{k: table[k].mask(table.index == row, v) for k, v in cells.items()})

    assert "dev ids are missing: “p2”" in refusal(team, table.drop(2))
    assert "dev has no ids “q”" in refusal(team, changed(0, id="q"))
    assert "another part there: “p1”" in refusal(team, changed(1, part="dev"))
    assert "Labels differ at ids “p0”" in refusal(team, changed(0, label="fox"))
    assert "Labels differ in test" in refusal(team, changed(4, label="fox"))
    assert "metric is accuracy" in refusal(team, table, metric="f1")
    assert made(team, changed(0, label="fox"), new_split=True).split != first.split


@pytest.mark.parametrize(
    ("table", "files", "said"),
    [
        (photos(50).drop(columns="part"), None, "no column “part”"),
        (photos(50).replace({"part": {"dev": "test"}}), None, "marks no row as dev"),
        (pd.concat([photos(50), photos(1)]), None, "more than one prediction: “p0”"),
        (pd.concat([photos(50), photos(1).assign(part="train")]), None, "one part: “p0”"),
        (photos(50).replace({"predicted": {"fox": "wolf"}}), None, "no class of “label”: “wolf”"),
        (photos(50).replace({"label": {"fox": None}}), None, "no label at ids “p2”"),
        (speech(50).assign(loss=-1), None, "below zero or too large at ids “p0”"),
        (speech(50).assign(loss=[1, float("inf"), *[1] * 48]), None, "no number at ids “p1”"),
        (speech(50), zipped({"p0.wav": b"<script>"}), "“p0.wav”: This is not a sound"),
        (speech(50), zipped({"p0.png": b"<svg/>"}), "“p0.png”: This is not an image"),
        (speech(50), zipped({"p0.svg": b"<svg/>"}), "No image or sound in the zip"),
        (speech(50), zipped({"a/p0.wav": sound(), "b/p0.wav": sound()}), "for the same id"),
        (speech(50), b"not a zip", "in one zip"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_bad_input_is_named_and_leaves_nothing_behind(team, table, files, said):
    assert said in refusal(team, table, files=files)


@pytest.mark.parametrize(
    ("labels", "predicted", "task", "error"),
    [
        ([*range(20)] * 2, [*range(1, 20), 0] * 2, "multiclass", 1),
        ([1, 2, 3, 4] * 10, [1.5, 2.5, 3.5, 4.5] * 10, "regression", 0.5),
        (["0", "1"] * 20, ["0.0", "0.0"] * 20, "binary", 0.5),
        (["None", "Mild"] * 20, ["None"] * 40, "binary", 0.5),
    ],
)
def test_the_task_follows_from_labels_and_predictions(team, labels, predicted, task, error):
    ids = [f"{at:03}" if at % 2 else str(at + 1) for at in range(40)]  # Both 001 and 1.
    table = pd.DataFrame({"ID": ids, "Split": "val", "Label": labels, "prediction": predicted})
    for _ in range(2):
        report = made(team, table).evaluation.report
        assert (report.task, report.errors.dev.value) == (task, pytest.approx(error))


def test_a_loss_for_each_example_gets_a_verdict_and_honest_ceilings(team):
    table = speech()
    dev = table[table["part"] == "dev"]
    files = zipped({"p0.wav": sound(), "p0.png": picture(), "p4.wav": sound()})
    run = made(team, table, files=files, reference=0.04)
    report = run.evaluation.report
    assert (report.task, report.metric, report.verdict) == ("loss", "loss", "variance")
    assert report.errors.dev.low < dev["loss"].mean() < report.errors.dev.high
    assert report.errors.dev.value == pytest.approx(dev["loss"].mean())
    assert not report.baselines and report.slices[0].rule == "room is street"

    tally = post(team.member, f"runs/{run.pk}/tallies/", {"size": 100, "categories": ["Noise"]})
    for item in run.tallies.get().items.all():
        ticks = ["Noise"] * (table["room"][item.row] == "street")
        team.member.api.put(
            f"/api/v1/tallies/{tally['id']}/marks/{item.pk}/", {"categories": ticks}
        )
    (noise,) = team.member.api.get(f"/api/v1/tallies/{tally['id']}/").json()["categories"]
    left = dev["loss"].where(dev["room"] != "street", 0).mean()
    # The sample is drawn afresh each time. Counting rows instead of loss would leave twice this.
    assert noise["ceiling"] == pytest.approx(left, rel=0.45)

    later = made(team, speech(scale=0.3), parent_run=run.pk)
    assert later.split == run.split and later.evaluation.outcome == "better"
    first, second = (page(team, f"/runs/{it.pk}/rows/0/") for it in (run, later))
    assert "&lt;b&gt;turn on night 0 at 1.0" in first and "<audio" in first
    assert "night 0 at 0.3" in second and "<audio" not in second and "turn on light" in second

    own, project = f"/runs/{run.pk}", f"/projects/{team.project.pk}"
    for path in (
        *(f"{own}/{tab}" for tab in ("", "patterns/", "rows/0/")),
        *(f"{project}/{tab}" for tab in ("", "goal/", "runs/compare/", "report.html")),
        *(f"/tallies/{tally['id']}/{tab}" for tab in ("", "examples/1/", "sheet.csv", "runs/2/")),
        f"{project}/goal/edit/?target=ideal+loss",
    ):
        text = page(team, path)
        for word in ("Predict “", ">Prediction<", ">Actual<", "taken for", "too high", ">Label<"):
            assert word not in text, (path, word)
        assert "loss" in text.lower(), path
    post(team.member, f"runs/{run.pk}/test-looks/")
    assert run.test_look.error.value == pytest.approx(table["loss"][table["part"] == "test"].mean())
    archive = zipfile.ZipFile(io.BytesIO(team.owner.pages.get(f"{project}/export.zip").getvalue()))
    assert [*pd.read_csv(archive.open("runs/1/predictions.csv"))] == ["row_id", "part", "loss"]


def test_a_sound_is_served_inert_and_in_ranges_to_the_project_alone(team):
    run = made(team, zipped({"all/results.csv": as_csv(speech(50)), "all/p0.mp3": sound()}))
    path = f"/runs/{run.pk}/rows/0/sound"
    reply = team.reviewer.pages.get(path)
    assert (reply.content, reply["Content-Type"]) == (sound(), "audio/wav")
    assert reply["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in reply["Content-Security-Policy"]
    piece = team.member.pages.get(path, headers={"Range": "bytes=8-11"})
    assert (piece.status_code, piece.content) == (206, b"WAVE")
    assert team.outsider.pages.get(path).status_code == 404


def test_a_curve_takes_sizes_beyond_the_sample_that_was_sent(team):
    sizes = {10_000: 2.0, 20_000: 1.4, 40_000: 1.0}
    models = [speech(500, scale).assign(training_rows=size) for size, scale in sizes.items()]
    form = {"file": SimpleUploadedFile("curve.csv", as_csv(pd.concat(models)))}
    reply = team.member.pages.post(f"/projects/{team.project.pk}/results/", form, follow=True)
    run = team.project.runs.get()
    assert reply.redirect_chain[-1][0] == run.get_absolute_url()
    points = {it.size: it.dev for it in run.evaluation.report.curve.points}
    means = [it["loss"][it["part"] == "dev"].mean() for it in models]
    assert points == pytest.approx(dict(zip(sizes, means, strict=True)))
    assert run.parcel.load_texts()[0].endswith("at 1.0") and 4 not in run.parcel.load_texts()


@pytest.mark.parametrize("heading", ["Row Id", "EXAMPLE-ID"])
def test_ids_stay_text_under_any_spelling_of_their_heading(team, heading):
    table = photos().assign(id=lambda it: [f"{at:04}" for at in range(len(it))])
    run = made(team, table.rename(columns={"id": heading}))
    assert run.split.dataset.load(["id"]).frame["id"].tolist() == table["id"].tolist()


def test_what_a_private_team_cannot_meet_does_not_count_against_it(classroom):
    ada, red, stages = classroom.ada, classroom.red, plan(classroom)
    run = send_results(ada, red, speech(100))["run"]
    baseline, final = (hand_in(ada, red, it, run=run) for it in (stages.baseline, stages.final))
    ticks = {it.title: it.met for each in (baseline, final) for it in each.snapshot.checklist}
    assert [ticks[it] for it in ("No leak", "Beats guessing", "Deployed")] == [None] * 3
    assert ticks["Test looked at once"] is False
    text = classroom.instructor.pages.get(baseline.get_absolute_url()).text
    assert text.count("Does not apply:") == 2 and "Not met:" not in text


def test_pages_of_losses_show_no_column_or_step_that_the_team_does_not_have(team):
    run = made(team, speech(100), name="Whisper-S")
    data, own = f"/datasets/{run.split.dataset_id}/", f"/runs/{run.pk}/"
    report = f"/projects/{team.project.pk}/report.html"
    for path in (data, f"{data}rows/", f"{data}rows.csv", f"{own}patterns/", report):
        assert "ideal loss" not in page(team, path), path
        assert "room" in page(team, path), path
    assert "ONNX" not in page(team, own)
    assert "run 1, Whisper-S" in page(team, report)
    assert "not checked for leaks" in page(team, report)
    listed = team.member.api.get(f"/api/v1{data}").json()["columns"]
    assert [it["name"] for it in listed if it["name"] in ("room", "ideal loss")] == ["room"]


@pytest.mark.parametrize(("table", "typed", "error"), [(photos, 5, 0.05), (speech, 0.04, 0.04)])
def test_human_level_is_typed_as_on_the_goals_form(team, table, typed, error):
    form = {"file": SimpleUploadedFile("results.csv", as_csv(table(100))), "reference": typed}
    team.member.pages.post(f"/projects/{team.project.pk}/results/", form)
    goal = team.project.goals.get().value
    assert [it.error for it in goal.references] == [error]
    edit = f"/projects/{team.project.pk}/goal/edit/"
    shown = team.member.pages.get(edit, {"target": goal.target.column}).context["form"]
    assert shown["reference"].value() == typed
