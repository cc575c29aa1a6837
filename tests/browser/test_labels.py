from playwright.sync_api import expect

from tests.examples import as_csv
from tests.labelling import stones

PRESS = """keys => keys.forEach(key => document.body.dispatchEvent(
    new KeyboardEvent("keydown", {key, code: `Digit${key}`, bubbles: true})))"""


def test_a_wrong_label_is_fixed_by_keyboard(visit):
    ada = visit("ada")
    page, run = ada.page, ada.trained_run(as_csv(stones()), "kind", "linear")
    page.goto(f"/runs/{run['id']}/labels/")
    page.get_by_label("Doubted rows").fill("2")
    ada.press("Review labels")
    for number in (1, 2, 3):
        expect(page.get_by_role("heading", name=f"Example {number}")).to_be_visible()
        page.wait_for_load_state()
        label, predicted = page.locator(".outcome dd > :first-child").all_inner_texts()
        # The second key comes before the next example does, so it answers nothing.
        page.evaluate(PRESS, ["Enter" if label == predicted else "1", "s"])
    expect(page.locator("#answer")).to_contain_text("2 of the 3 labels reviewed are wrong")
    ada.press("Accept the ticked fixes")
    ada.follow("who changed what")
    expect(page.get_by_role("row").filter(has_text="heavy")).to_have_count(2)
