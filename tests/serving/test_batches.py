import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.predictor.graph import Graph
from projects.runs.rows import predicted_rows
from serving import actions
from serving.models import Batch
from tests.examples import as_csv, customers
from tests.graphs import by_tenure
from tests.scenes import make_split, train, upload
from tests.serving.conftest import swatch, zipped
from tests.serving.export.test_every_kind import two_colours, uploaded

HEAD = "tenure,calls,plan,bill\n"


@pytest.fixture
def score(team):
    """The batch as the API shows it, with its download as `["table"]`."""

    def send(run, content, name="new.csv"):
        deployment = run.deployments.first() or actions.deploy(run, by=team.owner.user)[0]
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        route = f"/api/v1/deployments/{deployment.pk}/batches/"
        made = team.member.api.post(route, {"file": file}, format="multipart").json()
        if made["status"] == "done":
            reply = team.reviewer.api.get(f"/api/v1/batches/{made['id']}/predictions.csv")
            made["table"] = pd.read_csv(io.BytesIO(reply.getvalue()))
        return made

    return send


def test_dev_rows_get_their_scored_answers_however_the_file_was_saved(run, score):
    dev = predicted_rows(run, "dev")[:]
    frame, workbook = pd.DataFrame([row.inputs for row in dev]).iloc[:, ::-1], io.BytesIO()
    frame.to_excel(workbook, index=False)
    for name, content in {
        "plain.csv": as_csv(frame),
        "german.csv": frame.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
        "book.xlsx": workbook.getvalue(),
    }.items():
        table = score(run, content, name)["table"]
        assert table["predicted left"].tolist() == [row.predicted for row in dev]
        assert table["probability of yes"].tolist() == [row.probabilities[1] for row in dev]
        assert table["tenure"].tolist() == frame["tenure"].tolist()


def test_one_row_with_a_gap_and_a_new_category_is_answered_with_a_warning(run, score):
    made = score(run, HEAD + "3.5,,gold,30\n")
    assert (made["rows"], made["version"]) == (1, 1)
    assert "gold" in made["warnings"][0]


def test_the_files_own_columns_come_back_and_run_as_no_formula(run, score):
    table = score(run, f"=who,predicted left,{HEAD}=1+1,old,3,2,@plan,30\n")["table"]
    assert table.iloc[0][["'=who", "predicted left", "plan"]].tolist() == ["'=1+1", "old", "'@plan"]
    assert table["predicted left_2"][0] in ("yes", "no")


def test_a_file_that_does_not_fit_fails_naming_the_column(team, run, score):
    assert "needs “plan”" in score(run, "tenure,calls,Plan_,bill\n3,2,basic,30\n")["error"]
    made = score(run, HEAD + "long,2,basic,30\n")
    assert "“tenure” can be read as a number" in made["error"]
    assert team.owner.api.get(f"/api/v1/batches/{made['id']}/predictions.csv").status_code == 400
    team.owner.api.delete(f"/api/v1/batches/{made['id']}/")
    page = team.owner.pages.get(f"/deployments/{Batch.objects.get().deployment_id}/batches/").text
    assert "Correct the file" in page
    assert "Try again" not in page


def test_dates_that_read_two_ways_are_read_as_in_training(team, jobs_run, score):
    frame = customers()
    frame["joined"] = pd.date_range("2025-01-01", periods=len(frame)).strftime("%d/%m/%Y")
    run = train(team, make_split(team, upload(team, as_csv(frame))), "linear")
    made = score(run, f"joined,{HEAD}01/02/2026,3,2,basic,30\n")
    assert made["table"]["joined"][0].startswith("2026-02-01")
    assert "as in training" in made["warnings"][0]


def test_an_archive_of_pictures_needs_no_folders(image_run, score):
    archive = zipped({"a.png": swatch("red"), "b.png": swatch("blue")})
    table = score(image_run, archive, "new.zip")["table"]
    assert table["predicted label"].tolist() == ["red", "blue"]
    assert "a.png" in table.iloc[0].tolist()


def test_names_and_categories_in_another_case_are_matched_and_said_to_be(run, score):
    clean = score(run, HEAD + "30,2,basic,30\n30,2,plus,30\n")["table"]
    made = score(run, "TENURE,Calls,Plan,bill\n30,2,Basic.,30\n30,2,PLUS,30\n")
    assert made["table"].equals(clean)
    assert all(word in " ".join(made["warnings"]) for word in ("TENURE", "PLUS"))


def test_an_uploaded_model_gets_no_more_at_once_than_it_was_scored_with(
    team, image_run, score, monkeypatch
):
    """Each call has one time limit, so a slow model would fail on a larger one."""
    sizes, run_graph = [], Graph.run

    def counting(graph, encoder, cells):
        sizes.append(len(cells.numbers))
        return run_graph(graph, encoder, cells)

    monkeypatch.setattr(Graph, "run", counting)
    run = uploaded(team, image_run.split, two_colours().SerializeToString())
    scored_with = max(sizes)
    archive = zipped({f"{at}.png": swatch((200 + at, 0, 0)) for at in range(30)})
    assert score(run, archive, "new.zip")["table"]["predicted label"].tolist() == ["red"] * 30
    assert max(sizes) == scored_with


def test_a_row_that_an_uploaded_model_cannot_take_is_named_by_its_place(team, split, score):
    run = uploaded(team, split, by_tenure(), inputs={"x": ["tenure"]})
    made = score(run, "name,tenure\n" + "Ada,3\n" * 5_002 + "Bo,\n")
    assert "row 5,003 of the file" in made["error"]
