import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.conftest import needs
from tests.examples import as_csv, customers
from tests.serving.conftest import swatch, swatches

RUNNERS = {
    "curl": ["sh"],
    "python": [sys.executable],
    "javascript": ["node", "--input-type=module"],
}


@pytest.fixture
def pasted(tmp_path, monkeypatch):
    """Runs each snippet on the page as it stands, and gives what they all predict."""
    needs(shutil.which("curl") and shutil.which("node"), "curl or Node")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "photo.jpg").write_bytes(swatch("blue"))

    def run(page):
        curl, python, javascript = (
            subprocess.check_output(
                command, input=page.locator(f"#{name}").text_content(), cwd=tmp_path, text=True
            ).strip()
            for name, command in RUNNERS.items()
        )
        assert json.loads(curl)["warnings"] == []
        assert json.loads(curl)["predictions"] == [python] == [javascript]
        return python

    return run


def test_a_team_deploys_tries_promotes_and_scores_a_file(visit, pasted):
    plan = "it's <b>$plan</b>"
    table = customers().rename(columns={"plan": plan})
    table.iloc[:, 2] += " \"größe\"  `x` 'y'"
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(as_csv(table), "left")
    page.goto(f"/runs/{run['id']}/")

    ada.press("Deploy")
    first_key = page.locator("#key").text_content()
    expected = json.loads(page.locator("#expected").text_content())
    assert pasted(page) == expected
    assert ada.barriers() == []
    page.reload()
    assert first_key not in page.content()

    ada.follow("Try it")
    ada.press("Predict")
    expect(page.locator("#said")).to_contain_text(f"Version 1 predicts {expected}")
    page.get_by_label(plan).fill("<i>gold</i>")
    ada.press("Predict")
    expect(page.locator("#said .alert-warning")).to_contain_text("<i>gold</i>")
    assert ada.barriers() == []

    ada.follow("Score a file")
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": as_csv(table[:7])}
    page.get_by_label("Drop a file here").set_input_files(file)
    ada.press("Score it")
    with page.expect_download() as download:
        ada.follow("Download the predictions")
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 8

    ada.make(f"splits/{run['split']}/runs/", data={"model": "linear"})
    ada.follow("Versions")
    ada.press("Promote")
    expect(page.get_by_text("as version 2")).to_be_visible()
    ada.press("Roll back")
    expect(page.get_by_text("as version 1")).to_be_visible()

    ada.follow("Keys and limits")
    page.get_by_label("Allowed origins").fill("localhost/app")
    ada.press("Save")
    expect(page.get_by_role("alert")).to_contain_text("is not an origin")
    assert ada.barriers() == []
    ada.press("Revoke")
    page.get_by_label("Name of a new key").fill("Phone")
    ada.press("Add a key")
    assert page.locator("#key").text_content() != first_key

    ada.follow("Keys and limits")
    ada.press("Stop")
    ada.follow("Overview")
    expect(page.get_by_text("is stopped, with run 1")).to_be_visible()


def test_a_picture_is_sent_from_each_snippet_and_from_the_page(visit, pasted):
    ada = visit("ada")
    ada.page.goto(f"/runs/{ada.trained_run(swatches(), 'label', 'linear', 'all.zip')['id']}/")
    ada.press("Deploy")
    assert pasted(ada.page) == "blue"

    ada.follow("Try it")
    file = {"name": "red.png", "mimeType": "image/png", "buffer": swatch("red")}
    ada.page.get_by_label("drop a picture here").set_input_files(file)
    expect(ada.page.locator("#said")).to_contain_text("predicts red")
