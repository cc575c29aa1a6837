import json
import shutil
import subprocess

from playwright.sync_api import expect

from tests.conftest import needs
from tests.examples import as_csv, customers


def pasted(page):
    line = page.locator("#curl").text_content()
    return json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)


def test_the_shown_curl_line_gets_the_shown_answer(visit, monkeypatch):
    needs(shutil.which("curl"), "curl")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    table = customers().rename(columns={"plan": "it's <b>$plan</b>"})
    table.iloc[:, 2] += " \"größe\"  `x` 'y'"
    ada = visit("ada")
    page = ada.page
    page.goto(f"/runs/{ada.trained_run(as_csv(table), 'left')['id']}/")

    ada.press("Deploy")
    first_key = page.locator("#key").text_content()
    answer = pasted(page)
    assert answer["predictions"] == [json.loads(page.locator("#expected").text_content())]
    assert answer["warnings"] == []

    page.reload()
    assert first_key not in page.content()
    ada.press("Replace the key")
    assert page.locator("#key").text_content() != first_key
    assert pasted(page) == answer

    ada.press("Stop")
    expect(page.get_by_role("button", name="Restart")).to_be_visible()
    ada.follow("Overview")
    expect(page.get_by_text("is stopped, with run 1")).to_be_visible()
