import json

from playwright.sync_api import expect

from tests.examples import as_csv, customers
from tests.stack import wait_for


def test_an_owner_deletes_a_project_restores_it_and_then_leaves_for_good(visit, site):
    owner = visit("owner")
    page, run = owner.page, owner.trained_run(as_csv(customers()), "left")
    deployment = owner.api("POST", f"runs/{run['id']}/deployments/", data={})

    def predicting():
        headers = {"Authorization": f"Bearer {deployment['key']}"}
        rows = [{"tenure": 3, "calls": 2, "plan": "basic", "bill": 30}]
        return page.request.post(deployment["predict_url"], headers=headers, data={"rows": rows}).ok

    wait_for(predicting)
    page.goto("/")
    for link in "Churn", "Team", "Delete the project":
        page.get_by_role("link", name=link, exact=True).click()
    owner.press("Delete the project")
    expect(page.locator("#deleted")).to_contain_text("You can bring it back until")
    wait_for(lambda: not predicting())
    owner.press("Restore Churn")
    wait_for(predicting)

    page.goto("/account/")
    with page.expect_download() as download:
        owner.follow("Download your data")
    assert len(json.loads(download.value.path().read_bytes())["work"]["runs"]) == 1
    password, _ = site.add_user(owner.email)
    owner.sign_in(owner.email, password)
    page.goto("/account/")
    owner.follow("Erase your account")
    page.get_by_label("Type your address").fill(owner.email)
    page.get_by_label("Your password").fill(password)
    owner.press("Erase my account")
    expect(page.get_by_text("Your account is erased.")).to_be_visible()
    wait_for(lambda: not predicting())
