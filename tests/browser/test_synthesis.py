from playwright.sync_api import expect

from tests.photos import stones, walls, zipped


def test_a_student_follows_a_mismatch_to_synthesis_and_sees_the_gap_narrow(visit):
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(zipped(stones()), "label", "linear", "stones.zip")
    page.goto(f"/runs/{run['id']}/")
    ada.follow("Try synthesis")
    ada.press("Preview")
    expect(page.get_by_role("alert")).to_contain_text("at least one alteration")
    assert ada.barriers() == []

    pool = {"name": "walls.zip", "mimeType": "application/zip", "buffer": zipped(walls(40))}
    page.get_by_label("A zip of images").set_input_files(pool)
    ada.press("Upload backgrounds")
    page.get_by_label("Backgrounds", exact=True).select_option(label="Pool 1: walls.zip")
    page.get_by_label("Blend with").fill("0.05")
    page.get_by_label("Blur").fill("0.05")
    ada.press("Preview")
    expect(page.locator("#copies img")).to_have_count(16)
    assert ada.barriers() == []
    assert ada.broken_images() == []

    ada.press("Use in a new run")
    expect(page.locator("#synthesis")).to_contain_text("3 copies with blur 0.05, blend 0.05")
    ada.press("Train")
    expect(page.locator("section#synthesis")).to_contain_text("The data mismatch gap narrowed")
    expect(page.locator("section#synthesis")).to_contain_text("with the 10 kept out")
    assert ada.barriers() == []
