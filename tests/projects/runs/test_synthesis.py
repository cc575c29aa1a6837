import base64
import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils.html import escape

from diagnostics.synthesis.copying import Copier
from projects.teams.actions import create_project
from tests.examples import as_csv, customers
from tests.photos import stones, walls, zipped
from tests.reviewing import hand_in, overfit, plan
from tests.scenes import make_split, post, train, upload


@pytest.fixture
def photos(team, jobs_run):
    return make_split(team, upload(team, zipped(stones(40, 20)), "stones.zip"), "label")


def send_pool(team, content, project=None):
    route = f"/api/v1/projects/{(project or team.project).pk}/pools/"
    body = {"file": SimpleUploadedFile("walls.zip", content)}
    return team.owner.api.post(route, body, format="multipart").json()


@pytest.fixture
def made(monkeypatch):
    """Every table of copies that is made."""
    tables, copy = [], Copier.copy
    monkeypatch.setattr(Copier, "copy", lambda *given: tables.append(copy(*given)) or tables[-1])
    return tables


def test_a_pool_serves_a_run_its_preview_and_its_later_analyses(team, photos, made):
    pool = send_pool(team, zipped(walls(8)))
    assert (pool["status"], pool["images"]) == ("done", 8)
    asked = {"synthesis": {"paste": 0.3, "blur": 0.02, "pool": pool["id"]}, "seed": 5}
    run = train(team, photos, "linear", **asked)
    trained_on = made[1].frame["image"]

    shown = team.owner.api.get(f"/api/v1/runs/{run.pk}/").json()
    assert shown["synthesis"]["pool"] == pool["id"]
    assert shown["report"]["synthesis"]["pool"]["kept_out"] == 2
    assert run.stored_recipe["backgrounds"] == []
    assert "3 copies with blur 0.02, paste 0.3" in run.settings

    preview = post(team.owner, f"splits/{photos.pk}/synthesis-preview/", asked)
    assert len(preview["examples"]) == 4
    for example in preview["examples"]:
        assert base64.b64decode(example["copies"][1]["image"]) == trained_on[example["id"]]

    post(team.owner, f"runs/{run.pk}/analyses/", {"kind": "sweep", "knob": "C", "values": [1, 9]})
    assert made[-2].frame["image"].equals(trained_on)


def test_the_preview_of_a_table_shows_the_noise_that_training_gets(team, split, made):
    asked = {"synthesis": {"noise": 0.3, "copies": 1}}
    train(team, split, **asked)
    preview = post(team.owner, f"splits/{split.pk}/synthesis-preview/", asked)
    assert "left" not in preview["columns"]
    assert np.array_equal(made[0].frame.index, split.load().ids_in("train"))
    for example in preview["examples"]:
        bill = example["copies"][0]["bill"]
        assert bill == made[0].frame["bill"][example["id"]] != example["original"]["bill"]


def test_what_cannot_be_synthesised_is_refused_before_any_job(team, photos):
    elsewhere = send_pool(team, zipped(walls(4)), create_project("Other", by=team.owner.user))
    failed, good = send_pool(team, b"a,b"), send_pool(team, zipped(walls(4)))
    assert "not a zip" in failed["error"]
    for asked, said in [
        ({"blend": 0.3}, "give a pool"),
        ({"blend": 0.3, "pool": elsewhere["id"]}, "has no pool"),
        ({"blend": 0.3, "pool": 10**30}, "has no pool"),
        ({"blend": 0.3, "pool": failed["id"]}, "it is failed"),
        ({"blur": 0.1, "pool": good["id"]}, "unused"),
        ({"typos": 0.1}, "alters text columns"),
        ({"blur": 3}, "from 0 to 0.2"),
        ({"blurr": 0.1}, "no option “blurr”"),
    ]:
        body = {"model": "linear", "synthesis": asked}
        reply = team.owner.api.post(f"/api/v1/splits/{photos.pk}/runs/", body)
        assert reply.status_code == 400 and said in reply.json()["synthesis"][0]
    assert not photos.runs.exists()


def test_a_change_to_a_run_keeps_its_synthesis_until_it_is_taken_off(team, split):
    first = train(team, split, synthesis={"noise": 0.2})
    page = f"/splits/{split.pk}/runs/new/?like={first.number}"
    for query, expected in (("&model=linear", first.recipe.synthesis), ("&synthesis=", None)):
        team.owner.pages.post(page + query, {"seed": 0})
        newest = split.runs.latest("number")
        assert newest != first and newest.recipe.synthesis == expected
    compared = team.owner.api.get(f"/api/v1/runs/{newest.pk}/against/{first.pk}/").json()
    assert [it["what"] for it in compared["differences"]] == ["Synthesis"]


def test_the_command_takes_synthesis(tmp_path, capsys):
    (file := tmp_path / "customers.csv").write_bytes(as_csv(customers()))
    words = [str(file), "--target", "left", "--model", "tree", "--synthesis", "noise=0.2"]
    call_command("diagnose", *words, "--json")
    assert json.loads(capsys.readouterr().out)["synthesis"]["gap"] == "variance"
    call_command("diagnose", *words)
    assert "Against the same run without synthesis" in capsys.readouterr().out


@pytest.mark.usefixtures("jobs_run")
def test_the_reviewer_and_the_final_report_are_told_what_synthesis_did(classroom):
    ada, red = classroom.ada, classroom.red
    run = overfit(ada, red, customers(300), synthesis={"noise": 0.3, "copies": 1})
    handed = hand_in(ada, red, plan(classroom).baseline, run=run.pk)
    for path in (handed.get_absolute_url(), f"/projects/{red.pk}/report.html"):
        text = classroom.instructor.pages.get(path).getvalue().decode()
        assert escape(run.evaluation.report.synthesis.sentence) in text, path
