"""The tutorial, followed step by step."""

import json
import re
import shutil
import subprocess

from playwright.sync_api import expect

from tests.conftest import needs
from tests.examples import as_csv, customers


def test_a_newcomer_goes_from_a_file_to_a_prediction(visit, monkeypatch):
    needs(shutil.which("curl"), "curl")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    ada = visit("ada")
    page = ada.page

    ada.follow("New project")
    page.get_by_label("Project name").fill("Churn <i>2027</i>")
    ada.press("Create project")
    expect(page.get_by_role("navigation", name="Project")).to_contain_text("Churn <i>2027</i>")
    project = page.url

    ada.follow("Add teammates and a reviewer")
    page.get_by_label("Email address").fill(f"reviewer-of-{ada.email}")
    page.get_by_label("Role", exact=True).select_option("reviewer")
    ada.press("Add")
    reviewer = visit()
    reviewer.page.goto(page.locator("#link").text_content())
    reviewer.page.get_by_label("Choose a password").fill("rather a long one")
    reviewer.press("Create account and join")
    expect(reviewer.page.get_by_text("The team has not uploaded any yet")).to_be_visible()

    page.goto(project)
    file = {"name": "customers.csv", "mimeType": "text/csv", "buffer": as_csv(customers(1_500))}
    page.get_by_label("Drop a file here").set_input_files(file)
    expect(page.get_by_text("Read 1,500 rows and 5 columns")).to_be_visible()
    page.get_by_label("Column to predict").select_option("left")
    ada.press("Propose a goal and split")
    expect(page.get_by_text("With 300 dev rows")).to_be_visible()
    page.get_by_label(re.compile("best people", re.I)).first.fill("10")
    ada.press("Accept goal and split")

    # A straight line cannot draw the step that these labels follow, so it stays above their noise.
    ada.press("Train a baseline")
    expect(page.locator("#verdict")).to_contain_text("underfits")
    expect(page.locator("img.chart")).not_to_have_count(0)
    assert ada.broken_images() == []
    run = page.url

    ada.press("Tally a sample of errors")
    page.get_by_label("New category").fill("new customer")
    page.keyboard.press("Enter")
    expect(page.get_by_label("new customer")).to_be_checked()
    ada.press("Save and next")
    expect(page.locator("#number")).to_have_text("2")
    ada.press("Save and next")
    expect(page.locator("#number")).to_have_text("3")
    expect(page.locator("#saving")).to_contain_text(re.compile("saved", re.I))
    ada.follow("See the answer")
    expect(page.locator("#ranking")).to_contain_text("new customer")
    expect(page.locator("#ranking")).to_contain_text("Ceiling")

    page.goto(run)
    ada.press("Deploy")
    pasted = subprocess.check_output(page.locator("#curl").text_content(), shell=True)
    assert json.loads(pasted)["predictions"][0] in ("yes", "no")

    page.goto(run)
    page.get_by_text("This is our final model").click()
    ada.press("Spend the look")
    expect(page.locator("#test")).to_contain_text("Test error")

    reviewer.page.goto(project)
    expect(reviewer.page.get_by_text("You have been round the whole loop")).to_be_visible()
    expect(reviewer.page.get_by_role("link", name="New run")).to_have_count(0)
