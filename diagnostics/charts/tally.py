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
    whole = "loss" if "regression" in METRICS[metric].tasks else "errors"
    axis = alt.Axis(title=f"Share of the {whole}", format="%", tickCount=5)
    legend = alt.Legend(labelExpr="replace(datum.label, '_', '-')") if len(parts) > 1 else None
    base = chart_of(bars).encode(
        y=alt.Y("name:N", scale=alt.Scale(domain=names), title=None, axis=alt.Axis(labelLimit=150)),
        yOffset=alt.YOffset("part:N", scale=alt.Scale(domain=list(parts))),
    )
    return alt.LayerChart(
        layer=[
            base.mark_bar(size=18, cornerRadiusEnd=3).encode(
                x=alt.X("value:Q", axis=axis),
                color=alt.Color("part:N", scale=part_colours(*parts), legend=legend),
            ),
            base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q"),
            base.mark_text(align="left", dx=6).encode(x="high:Q", text="text:N"),
        ],
        width=WIDTH - 110,
        height=max(len(names), 1) * (10 + 24 * len(parts)),
    )
