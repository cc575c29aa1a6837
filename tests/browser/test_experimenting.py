from playwright.sync_api import expect

from tests.examples import as_csv, customers


def test_a_student_changes_the_goal_and_tries_the_advice(visit):
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(as_csv(customers(1_500)), "left")
    page.goto(f"/projects/{run['project']}/goal/")
    ada.follow("Change the goal")
    expect(page.get_by_label("Beta", exact=True)).to_be_hidden()
    page.get_by_label("The one metric").select_option("fbeta")
    page.get_by_label("Beta", exact=True).fill("2")
    page.get_by_label("best people").fill("10")
    page.get_by_label("Why is it changing").fill("A missed leaver costs more")
    ada.press("Save the goal")
    # The page reloads itself when the rescoring ends, which would race with leaving it.
    expect(page.get_by_role("cell", name="A missed leaver")).to_be_visible()
    expect(page.get_by_text("being scored and ranked again")).to_have_count(0)

    page.goto(f"/runs/{run['id']}/")
    expect(page.locator("#ladder")).to_contain_text("F2 of")
    page.locator(".advice").get_by_role("link", name="Try").first.click()
    expect(page.get_by_label("What do you expect")).not_to_be_empty()
    ada.press("Train")
    expect(page.locator("#outcome")).to_contain_text("The variance gap narrowed")
    assert ada.broken_images() == []


def test_the_api_reference_is_accessible_under_the_content_security_policy(visit):
    ada = visit("ada")
    page = ada.page
    page.goto("/api/v1/docs/")
    expect(page.get_by_role("button", name="Authorize").first).to_be_visible()
    expect(page.locator('[data-path="/api/v1/splits/{id}/runs/"]').first).to_be_visible()
    ada.press("Authorize")
    page.locator(".modal-ux input").fill(ada.token)
    page.locator(".modal-ux").get_by_role("button", name="Authorize").click()
    ada.press("Close")
    page.get_by_text("Make a project, with you as its owner").click()
    ada.press("Try it out")
    ada.press("Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("201")
    assert ada.barriers() == []
