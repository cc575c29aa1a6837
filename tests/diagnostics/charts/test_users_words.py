from xml.etree import ElementTree

import pytest

from diagnostics.charts.mistakes import confusion_matrix
from diagnostics.charts.theme import to_spec, to_svg
from diagnostics.report import Confusion


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("<script>", "<script>"),
        ("a.b['c']", "a.b['c']"),
        ("constructor", "constructor"),
        ("bell\x07", "bell\ufffd"),
        ("end\uffff", "end\ufffd"),
        ("👍" * 40, "👍"),
    ],
)
def test_any_class_name_is_drawn_as_text(name, shown):
    chart = confusion_matrix(Confusion((name, "plain"), ((3, 1), (2, 4))))
    drawn = ElementTree.fromstring(to_svg(to_spec(chart)))
    assert any(text.startswith(shown) for text in drawn.itertext())
