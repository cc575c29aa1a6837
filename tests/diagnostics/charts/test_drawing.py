import json

import pytest

from diagnostics.charts.drawing import draw
from diagnostics.confinement import Stopped

SPEC = json.dumps({"data": {"values": [{}]}, "mark": {"type": "text", "text": "naïve\u2028é"}})


def test_a_chart_that_ends_the_drawing_process_spoils_no_other():
    before = draw(SPEC, {})
    assert "naïve" in before
    with pytest.raises(Stopped, match="crash"):
        draw("not a chart", {})
    assert draw(SPEC, {}) == before
