"""A deployment's requests over time. Each series ends with the step that is under way."""

from collections.abc import Mapping, Sequence

import altair as alt

from diagnostics.charts.theme import ALERT, COLOURS, WIDTH, Chart, chart_of

_REFUSALS = [ALERT, "#0072b2", "#e69f00", "#cc79a7", "#56b4e9", "#8a8f98", "#f0e442"]


def request_bars(unit: str, steps: Sequence[Mapping[str, int]], *, refused: bool) -> Chart:
    """Each step has a count for each kind of request."""
    bars = []
    for at, step in enumerate(steps):
        ago, below = len(steps) - 1 - at, 0
        for kind, count in sorted(step.items()):
            edges = {"ago": ago + 0.42, "to": ago - 0.42, "below": below, "top": below + count}
            bars.append({"kind": kind, **edges})
            below += count
    legend = alt.Legend(columns=2, columnPadding=30) if refused else None
    colours = alt.Scale(range=_REFUSALS if refused else [COLOURS["live"]])
    chart: Chart = (
        chart_of(bars)
        .mark_rect()
        .encode(
            x=_ago(unit, len(steps)),
            x2=alt.X2("to:Q"),
            y=alt.Y("top:Q", title="Requests", axis=alt.Axis(tickMinStep=1, tickCount=4)),
            y2=alt.Y2("below:Q"),
            color=alt.Color("kind:N", scale=colours, legend=legend),
        )
        .properties(width=WIDTH, height=150)
    )
    return chart


def latency_points(unit: str, steps: Sequence[Mapping[str, float | None]]) -> Chart:
    points = [
        {"ago": len(steps) - 1 - at, "kind": kind, "ms": ms}
        for at, step in enumerate(steps)
        for kind, ms in step.items()
    ]
    scale = alt.Scale(type="log", padding=8)
    chart: Chart = (
        chart_of(points)
        .mark_line(point=True)
        .encode(
            x=_ago(unit, len(steps)),
            y=alt.Y("ms:Q", title="Milliseconds, at most", scale=scale, axis=alt.Axis(tickCount=4)),
            color=alt.Color(
                "kind:N",
                scale=alt.Scale(range=[ALERT, COLOURS["live"]]),
                legend=alt.Legend(columnPadding=30),
            ),
        )
        .properties(width=WIDTH, height=150)
    )
    return chart


def _ago(unit: str, steps: int) -> alt.X:
    scale = alt.Scale(domain=[steps - 0.5, -0.5], nice=False, zero=False)
    return alt.X("ago:Q", title=f"{unit} ago", scale=scale, axis=alt.Axis(grid=False, tickCount=6))
