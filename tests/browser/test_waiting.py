import pytest
from playwright.sync_api import expect

from tests.examples import as_csv, customers
from tests.stack import wait_for

ENDLESS = {"hidden_layer_sizes": [512, 512], "max_iter": 1000, "n_iter_no_change": 1000}


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without scripts"])
def test_a_waiting_run_shows_its_place_and_can_be_cancelled_and_tried_again(visit, scripts):
    ada = visit("ada", java_script_enabled=scripts)
    page = ada.page
    runs = f"splits/{ada.trained_run(as_csv(customers()), 'left')['split']}/runs/"
    slow = ada.api("POST", runs, data={"model": "mlp", "params": ENDLESS})
    waiting = ada.api("POST", runs, data={"model": "linear"})

    page.goto(f"/runs/{waiting['id']}/")
    expect(page.get_by_text("in the queue")).to_be_visible()
    ada.press("Cancel")
    expect(page.get_by_text("This was cancelled")).to_be_visible()
    ada.press("Try again")
    expect(page.get_by_text("in the queue")).to_be_visible()

    ada.api("POST", f"jobs/{slow['job']}/cancel/")
    if not scripts:
        wait_for(lambda: ada.api("GET", f"runs/{waiting['id']}/")["status"] == "done", every=0.1)
        ada.follow("Refresh")
    expect(page.get_by_role("button", name="Deploy").first).to_be_visible()


def test_a_job_that_ends_leaves_a_half_typed_note_alone(visit):
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(as_csv(customers()), "left")
    slow = ada.api("POST", f"splits/{run['split']}/runs/", data={"model": "mlp", "params": ENDLESS})
    goal = {"target": "left", "reference": 0.05, "reason": "People do well."}
    ada.api("POST", f"projects/{run['project']}/goals/", data=goal)
    page.goto(f"/runs/{run['id']}/")
    page.get_by_label("What did you learn?").fill("Half a note")
    ada.api("POST", f"jobs/{slow['job']}/cancel/")
    expect(page.get_by_role("button", name="Reload the page")).to_be_visible()
    expect(page.get_by_label("What did you learn?")).to_have_value("Half a note")


def test_someone_signed_out_while_waiting_is_told_so(visit):
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(as_csv(customers()), "left")
    slow = ada.api("POST", f"splits/{run['split']}/runs/", data={"model": "mlp", "params": ENDLESS})
    page.goto(f"/runs/{slow['id']}/")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    page.context.add_cookies(cookies)
    ada.api("POST", f"jobs/{slow['job']}/cancel/")
