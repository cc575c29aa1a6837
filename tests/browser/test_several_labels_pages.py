import json

from playwright.sync_api import expect

from tests.examples import MOODS, as_csv, songs


def test_several_labels_go_from_the_goal_to_a_tally_and_to_predict(visit):
    ada = visit("ada")
    page, project = ada.page, ada.api("POST", "projects/", data={"name": "Songs"})["id"]
    file = {"name": "songs.csv", "mimeType": "text/csv", "buffer": as_csv(songs())}
    ada.make(f"projects/{project}/datasets/", multipart={"file": file})
    page.goto(f"/projects/{project}/goal/")
    page.get_by_text("Predict several yes/no columns at once").click()
    for name in MOODS:
        page.get_by_role("checkbox", name=name).check()
    ada.press("Predict these labels")
    ada.press("Accept goal and split")
    ada.press("Train a baseline")
    expect(page.locator("#labels")).to_be_visible()
    assert ada.barriers() == []
    page.locator("#labels").get_by_role("link", name="fast").click()
    expect(page.locator("#ladder")).to_contain_text("F1 of “yes”")
    assert ada.barriers() == []
    assert ada.broken_images() == []
    ada.press("Tally a sample of errors")
    expect(page.get_by_text("Label (fast)").first).to_be_visible()
    assert ada.barriers() == []

    (run,) = ada.api("GET", f"projects/{project}/runs/")["results"]
    made = ada.api("POST", f"runs/{run['id']}/deployments/", data={})
    rows = ada.api("GET", f"runs/{run['id']}/predictions/?part=dev")["results"]
    answer = page.request.post(
        made["predict_url"],
        headers={"Authorization": f"Bearer {made['key']}", "Content-Type": "application/json"},
        data=json.dumps({"rows": [row["inputs"] for row in rows]}),
    ).json()
    assert answer["classes"] == MOODS
    assert answer["predictions"] == [row["predicted"] for row in rows]
    assert answer["probabilities"] == [row["probabilities"] for row in rows]
