from playwright.sync_api import expect

from tests.examples import as_csv, customers
from tests.serving.traffic.conftest import new_customers
from tests.stack import wait_for


def test_drift_is_reported_and_a_sample_labelled_by_keyboard_becomes_dev(visit):
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(as_csv(customers()), "left")["id"]
    deployment = ada.api("POST", f"runs/{run}/deployments/", data={})
    rows = [row | {"tenure": row["tenure"] * 12} for row in new_customers(100)]
    for key in (deployment["key"], "wrong"):
        headers = {"Authorization": f"Bearer {key}"}
        page.request.post(deployment["predict_url"], headers=headers, data={"rows": rows})
    route = f"deployments/{deployment['id']}/"
    wait_for(lambda: ada.api("GET", f"{route}drift/")["recent"]["rows"], every=0.2)
    wait_for(lambda: ada.api("GET", f"{route}traffic/")["total"]["refused"], every=0.2)

    page.goto(f"/{route}")
    ada.follow("In use")
    expect(page.locator("#drift")).to_contain_text("drifted in “tenure”")
    expect(page.locator("#traffic img")).to_have_count(3)
    assert ada.barriers() == []
    assert ada.broken_images() == []

    ada.press("Label a random sample")
    for done, key in enumerate("12" * 10 + "s"):
        expect(page.get_by_text(f"{done} labelled")).to_be_visible()
        page.wait_for_load_state()
        page.keyboard.press(key)
    expect(page.get_by_text("21 labelled")).to_be_visible()
    ada.follow("See the live error")
    ada.follow("run 1's ladder")
    expect(page.locator("#ladder")).to_contain_text("20 random rows")
    assert ada.broken_images() == []

    page.go_back()
    ada.press("Make them dev and test")
    expect(page.get_by_role("heading", name="version 2").first).to_be_visible()
