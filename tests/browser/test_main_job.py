"""docs/tutorial.md, followed step by step. Its names in italics say what to press."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from tests.conftest import needs
from tests.examples import as_csv, customers

PRESS_TWICE = """button => {
    const presses = [];
    addEventListener("submit", event => presses.push(event.defaultPrevented ? "held" : "sent"));
    button.click();
    button.click();
    return presses;
}"""


def tutorial_steps():
    text = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
    for step in re.split(r"^\d+\. ", text, flags=re.M)[1:]:
        yield re.findall(r"(?<!\*)\*(\w[^*]*)\*(?!\*)", " ".join(step.split()))


def test_a_newcomer_goes_from_a_file_to_a_prediction(visit, monkeypatch):
    needs(shutil.which("curl"), "curl")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    ada = visit("ada")
    page, steps = ada.page, tutorial_steps()

    new, create = next(steps)
    ada.follow(new)
    page.get_by_label("Project name").fill("Churn <i>2027</i>")
    ada.press(create)
    tabs = page.get_by_role("navigation", name="Project")
    expect(tabs).to_contain_text("Churn <i>2027</i>")
    project = page.url

    team, add = next(steps)
    tabs.get_by_role("link", name=team, exact=True).click()
    page.get_by_label("Email address").fill(f"reviewer-of-{ada.email}")
    page.get_by_label("Role", exact=True).select_option("reviewer")
    ada.press(add)
    reviewer = visit()
    reviewer.page.goto(page.locator("#link").text_content())
    reviewer.page.get_by_label("Choose a password").fill("rather a long one")
    reviewer.press("Create account and join")
    expect(reviewer.page.get_by_text("The team has not uploaded any yet")).to_be_visible()

    overview, drop = next(steps)
    tabs.get_by_role("link", name=overview).click()
    page.get_by_label(drop).set_input_files(
        {"name": "notes.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4"}
    )
    expect(page.get_by_role("alert")).to_contain_text("This is a PDF")
    assert ada.barriers() == []
    ada.follow("Upload another file")
    page.wait_for_load_state()
    file = {"name": "customers.csv", "mimeType": "text/csv", "buffer": as_csv(customers(1_500))}
    page.get_by_label(drop).set_input_files(file)
    expect(page.get_by_text("Read 1,500 rows and 5 columns")).to_be_visible()

    column, propose, accept = next(steps)
    page.get_by_label(column).select_option("left")
    ada.press(propose)
    expect(page.get_by_text("With 300 dev rows")).to_be_visible()
    page.get_by_label(re.compile("best people", re.I)).first.fill("150")
    ada.press(accept)
    expect(page.get_by_role("alert")).to_contain_text("150 is too much")
    assert ada.barriers() == []
    page.get_by_label(re.compile("best people", re.I)).first.fill("10")
    ada.press(accept)

    # A straight line cannot draw the step that these labels follow, so it stays above their noise.
    (baseline,) = next(steps)
    assert page.get_by_role("button", name=baseline).evaluate(PRESS_TWICE) == ["sent", "held"]
    expect(page.locator("#verdict")).to_contain_text("underfits")
    expect(page.locator("img.chart")).not_to_have_count(0)
    assert ada.broken_images() == []

    ideas, train = next(steps)
    page.get_by_role("heading", name=ideas).locator("+ ol").get_by_role("link").first.click()
    ada.press(train)
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Run 2")
    run = page.url

    tally, category, onward, answer = next(steps)
    ada.press(tally)
    page.get_by_label(category).fill("new customer")
    page.keyboard.press("Enter")
    expect(page.get_by_label("new customer")).to_be_checked()
    ada.press(onward)
    expect(page.locator("#number")).to_have_text("2")
    ada.press(onward)
    expect(page.locator("#number")).to_have_text("3")
    expect(page.locator("#saving")).to_contain_text(re.compile("saved", re.I))
    ada.follow(answer)
    expect(page.locator("#ranking")).to_contain_text("new customer")
    expect(page.locator("#ranking")).to_contain_text("Ceiling")

    (deploy,) = next(steps)
    page.goto(run)
    ada.press(deploy)
    pasted = subprocess.check_output(page.locator("#curl").text_content(), shell=True)
    assert json.loads(pasted)["predictions"][0] in ("yes", "no")

    final, spend = next(steps)
    page.goto(run)
    page.get_by_text(final).click()
    ada.press(spend)
    expect(page.locator("#test")).to_contain_text("Test error")
    assert list(steps) == []

    reviewer.page.goto(project)
    expect(reviewer.page.get_by_text("You have been round the whole loop")).to_be_visible()
    expect(reviewer.page.get_by_role("link", name="New run")).to_have_count(0)
