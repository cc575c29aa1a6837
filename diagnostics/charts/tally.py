"""A tally's categories, ranked: each one's share of the errors, and the error left without it."""

from collections.abc import Mapping, Sequence

import altair as alt

from diagnostics.charts.theme import INK, WIDTH, Chart, chart_of, part_colours
from diagnostics.metrics.catalogue import METRICS
from diagnostics.metrics.digits import format_error
from diagnostics.tallying.ceilings import Ceiling


def ranked_categories(parts: Mapping[str, Sequence[tuple[str, Ceiling]]], metric: str) -> Chart:
    """The first part gives the order. Its bars have those of any other part beside them."""
    names = list(dict.fromkeys(name for lines in parts.values() for name, _ in lines))
    bars = [
        {"name": name, "part": part, "text": f"leaves {format_error(metric, ceiling.left)}"}
        | vars(ceiling.share)
        for part, lines in parts.items()
        for name, ceiling in lines
    ]
    whole = "loss" if {"regression", "loss"} & {*METRICS[metric].tasks} else "errors"
    axis = alt.Axis(title=f"Share of the {whole}", format="%", tickCount=5)
    legend = alt.Legend(labelExpr="replace(datum.label, '_', '-')") if len(parts) > 1 else None
    row = alt.Y("name:N", scale=alt.Scale(domain=names, paddingInner=0.1), axis=None)
    # Each name has a lane of its own above its bars, which leaves them the width of a phone.
    lane = alt.YOffset("part:N", scale=alt.Scale(domain=["name", *parts]))
    base = chart_of(bars).encode(y=row, yOffset=lane)
    titles = chart_of({"name": name, "part": "name"} for name in names).encode(y=row, yOffset=lane)
    return alt.LayerChart(
        layer=[
            base.mark_bar(size=15, cornerRadiusEnd=3).encode(
                x=alt.X("value:Q", axis=axis),
                color=alt.Color("part:N", scale=part_colours(*parts), legend=legend),
            ),
            base.mark_rule(color=INK).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q")),
            base.mark_text(align="left", dx=6).encode(x=alt.X("high:Q"), text=alt.Text("text:N")),
            titles.mark_text(align="left", x=0, fontWeight="bold", limit=WIDTH).encode(
                text=alt.Text("name:N")
            ),
        ],
        width=WIDTH - 70,
        height=max(len(names), 1) * 21 * (1 + len(parts)),
    )
