from playwright.sync_api import expect

from tests.examples import as_csv
from tests.private import sound, speech, zipped


def test_losses_and_sounds_go_from_an_empty_project_to_a_tally_that_plays_them(visit):
    ada, table = visit("ada"), speech(200)
    page, clips = ada.page, zipped({f"{id}.wav": sound() for id in table["id"]})
    page.goto(f"/projects/{ada.api('POST', 'projects/', data={'name': 'Speech'})['id']}/")
    ada.follow("I cannot upload my data")
    for label, name, data in (("The table,", "a.csv", as_csv(table)), ("sounds", "a.zip", clips)):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        page.get_by_label(label).set_input_files(file)
    page.get_by_label("Human level").fill("0.04")
    ada.press("Diagnose")
    expect(page.locator("#verdict")).to_contain_text("Its mean loss is")
    assert ada.broken_images() == []

    ada.press("Tally a sample of errors")
    expect(page.locator(".example").first).to_contain_text("<b>turn on night")
    played = "async clip => { await clip.play(); return clip.duration }"
    assert page.locator("audio").first.evaluate(played) == 0.1
