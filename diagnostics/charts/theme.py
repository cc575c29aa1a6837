"""What all charts share: colours, axes and the step to SVG."""

import json
import re
from collections.abc import Iterable, Mapping

import altair as alt
from altair.utils.schemapi import disable_debug_mode

from diagnostics.charts.drawing import draw
from diagnostics.metrics.catalogue import METRICS

Chart = alt.Chart | alt.LayerChart

# Otherwise Altair checks each part against Vega-Lite's schema, at every step of building a chart.
disable_debug_mode()

# Okabe and Ito's colours, as in config/static/site.css.
COLOURS = {
    "reference": "#8a8f98",
    "train": "#0072b2",
    "train_dev": "#56b4e9",
    "dev": "#e69f00",
    "test": "#cc79a7",
    "live": "#009e73",
}
INK = "currentColor"
ALERT = "#d55e00"
WIDTH = 380

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GRID = "#8a8f9833"
_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12}
_CONFIG = {
    "background": "transparent",
    "font": "Helvetica, Arial, sans-serif",
    # Labels are measured in that font. A reader who lacks it gets a wider one, which needs room.
    "padding": {"left": 22, "right": 12, "top": 5, "bottom": 5},
    "view": {"stroke": None},
    "axis": _TEXT | {"titleFontWeight": 400, "gridColor": _GRID, "domain": False, "ticks": False},
    "axisX": {"labelPadding": 6, "labelFlush": False, "labelSeparation": 12},
    "axisY": {"labelPadding": 6},
    "legend": _TEXT | {"orient": "top", "title": None},
    "text": {"color": INK, "fontSize": 12},
}
# An <img> inherits no colour from its page, so each picture follows the reader's scheme itself.
_SCHEME = (
    "<style>svg{color:#212529}@media screen and (prefers-color-scheme:dark){svg{color:#dee2e6}}"
    "</style>"
)


def chart_of(rows: Iterable[Mapping[str, object]]) -> alt.Chart:
    """Users' words go in as values, never as field names, which Vega would parse."""
    return alt.Chart({"values": list(rows)})


def error_axis(metric: str) -> alt.Axis:
    kind = METRICS[metric]
    title = kind.error_title[0].upper() + kind.error_title[1:]
    return alt.Axis(title=title, format="~%" if kind.percent else alt.Undefined, tickCount=5)


def part_colours(*parts: str) -> alt.Scale:
    return alt.Scale(domain=list(parts), range=[COLOURS[part] for part in parts])


def to_spec(chart: Chart) -> str:
    return json.dumps(_printable(chart.to_dict(validate=False)), ensure_ascii=False)


def _printable(value: object) -> object:
    """The renderer aborts its whole process on a character that XML forbids."""
    if isinstance(value, str):
        return _FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    return [_printable(each) for each in value] if isinstance(value, list) else value


def to_svg(spec: str) -> str:
    # Vega shortens a long label by UTF-16 units and fails on half an emoji, so each is drawn
    # as a private-use character of one unit and put back afterwards.
    wide = dict(zip({ord(it) for it in spec if it > "\uffff"}, range(0xE000, 0xF900), strict=False))
    svg = draw(spec.translate(wide), _CONFIG)
    svg = svg.translate({stand_in: real for real, stand_in in wide.items()})
    return svg.replace(">", f">{_SCHEME}", 1)
