"""A sweep's validation curve, and what removing or shuffling columns costs."""

from collections.abc import Sequence

import altair as alt

from diagnostics.analyses.results import Effect, Sweep
from diagnostics.charts.theme import COLOURS, INK, WIDTH, Chart, chart_of, error_axis, part_colours
from diagnostics.knobs import spell
from diagnostics.metrics.catalogue import METRICS

BARS = 40


def validation_curve(sweep: Sweep, metric: str) -> Chart:
    """Values are evenly spaced, since some, such as "none", are not numbers."""
    names = [spell(point.value) for point in sweep.points]
    rows = chart_of(
        {"knob": name, "part": part} | vars(error)
        for name, point in zip(names, sweep.points, strict=True)
        for part, error in (("train", point.train), ("dev", point.dev))
        if error
    )
    crowded = (max(map(len, names)) + 1) * len(names) * 7 > WIDTH
    axis = alt.Axis(title=sweep.knob, labelAngle=-45 if crowded else 0)
    knob = alt.X("knob:N", scale=alt.Scale(type="point", domain=names, padding=0.3), axis=axis)
    parts = rows.encode(x=knob, color=alt.Color("part:N", scale=part_colours("train", "dev")))
    own = chart_of([{"knob": names[sweep.own]}]).encode(x=knob)
    layers = [
        parts.mark_line(point=True).encode(y=alt.Y("value:Q", axis=error_axis(metric))),
        parts.mark_area(opacity=0.15).encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q")),
        own.mark_rule(color=COLOURS["reference"], strokeDash=[2, 3]),
        own.mark_text(text="this run", y=-8),
    ]
    return alt.LayerChart(layer=layers, width=WIDTH, height=220)


def effect_bars(effects: Sequence[Effect], metric: str) -> Chart:
    """Faint where the interval includes zero."""
    scale, rows = 100 if METRICS[metric].percent else 1, []
    for effect in effects[:BARS]:
        if loss := effect.loss:
            figures = {name: figure * scale for name, figure in vars(loss).items()}
            clear = loss.above_zero or loss.below_zero
            rows.append({"name": effect.name, "shade": 1 if clear else 0.35} | figures)
    title = "Rise in dev error" + (", points" if scale == 100 else "")
    named = chart_of(rows).encode(y=alt.Y("name:N", sort=None, title=None).axis(labelLimit=150))
    bars = named.mark_bar(size=14, color=COLOURS["dev"]).encode(
        x=alt.X("value:Q", axis=alt.Axis(title=title, tickCount=5)),
        opacity=alt.Opacity("shade:Q", scale=None),
    )
    intervals = named.mark_rule(color=INK).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"))
    return alt.LayerChart(layer=[bars, intervals], width=WIDTH - 80, height=alt.Step(24))
