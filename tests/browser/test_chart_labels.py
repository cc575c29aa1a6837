import pytest

from diagnostics import diagnose
from diagnostics.charts.ladder import ladder
from diagnostics.charts.theme import to_spec, to_svg
from tests.examples import customers

CLIPPED = """() => {
  const frame = document.querySelector("svg").getBoundingClientRect();
  const cut = box => box.left < frame.left || box.right > frame.right;
  const texts = [...document.querySelectorAll("text")];
  return texts.filter(it => cut(it.getBoundingClientRect())).map(it => it.textContent);
}"""


@pytest.mark.parametrize("font", ["Helvetica", "DejaVu Sans"])
def test_the_ladder_keeps_its_labels_whole_in_a_wider_font_too(browser, font):
    report = diagnose(customers(300), "left", "tree", reference=0.05)
    with browser.new_page() as page:
        page.set_content(to_svg(to_spec(ladder(report))).replace("Helvetica", font))
        assert page.get_by_text("avoidable bias", exact=True).count() == 1
        assert page.evaluate(CLIPPED) == []
