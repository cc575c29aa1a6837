from playwright.sync_api import expect

from tests.backbones import marked_photos


def test_a_team_looks_inside_a_model_and_overlays_two_curves(visit):
    ada = visit("ada")
    run, page = ada.trained_run(marked_photos(), "label", "linear", "photos.zip"), ada.page
    page.goto(f"/runs/{run['id']}/")
    ada.follow("Inside")
    ada.press("Look inside")
    expect(page.locator("#heat-maps figure")).to_have_count(6)
    expect(page.locator("#filters img")).to_be_visible()
    assert ada.barriers() == []
    assert ada.broken_images() == []

    ada.follow("Patterns")
    page.get_by_label("Show", exact=True).select_option("all")
    ada.press("Show")
    page.wait_for_url("**show=all*")
    assert ada.barriers() == []
    ada.follow("Open")
    page.wait_for_url("**/rows/*/")
    assert ada.barriers() == []
    row = page.url.split("/")[-2]
    ada.follow("See what drove this prediction")
    ada.press("Look inside")
    expect(page.locator("#heat-maps figcaption")).to_contain_text(f"Row {row}:")
    page.get_by_label("Row id").fill("99999")
    ada.press("Explain this image")
    expect(page.get_by_role("alert")).to_be_in_viewport()

    for model in ("linear", "tree"):
        ada.make(f"splits/{run['split']}/runs/", data={"model": model, "curve": True})
    page.goto(f"/projects/{run['project']}/runs/")
    ada.follow("Learning curves")
    expect(page.locator("#answer")).to_contain_text("Run 3")
    page.get_by_label("Run 3").uncheck()
    ada.press("Draw these")
    expect(page.locator("#answer")).to_have_count(0)
    expect(page.locator("img.chart")).to_be_visible()
    assert ada.broken_images() == []


def test_pretrained_features_lead_to_a_linear_model_and_keep_their_tick(visit):
    ada = visit("ada")
    run, page = ada.trained_run(marked_photos(), "label", "linear", "photos.zip"), ada.page
    tick, chosen = page.get_by_label("Use pretrained features"), page.locator("form [aria-current]")
    page.goto(f"/splits/{run['split']}/runs/new/")
    expect(page.get_by_text("Use a linear model")).to_be_hidden()
    tick.check()
    ada.follow("Random forest")
    expect(chosen).to_have_text("Random forest")
    expect(tick).to_be_checked()
    ada.follow("Use a linear model")
    expect(chosen).to_have_text("Linear model")
    expect(tick).to_be_checked()
    tick.uncheck()
    ada.follow("Decision tree")
    expect(chosen).to_have_text("Decision tree")
    expect(tick).not_to_be_checked()
