"""What one class's probabilities are worth on dev. In each, the dotted line is the yardstick."""

import altair as alt

from diagnostics.charts.theme import COLOURS, Chart, chart_of
from diagnostics.thresholds import ProbabilityCurves

_SIDE = 230
_DIAGONAL = ((0.0, 0.0), (1.0, 1.0))
Point = tuple[float, float]


def roc(curves: ProbabilityCurves) -> Chart:
    points = [(0.0, 0.0), *((cut.false_alarm_rate, cut.recall) for cut in curves.cuts)]
    return _square([_line(points)], _DIAGONAL, "False alarms", "Recall")


def precision_recall(curves: ProbabilityCurves) -> Chart:
    points = [(cut.recall, cut.precision) for cut in curves.cuts]
    # In steps, because precision between two thresholds does not lie on a straight line.
    line = _line([(0.0, points[0][1]), *points], stepped=True)
    guessing = ((0.0, curves.prevalence), (1.0, curves.prevalence))
    return _square([line], guessing, "Recall", "Precision")


def calibration(curves: ProbabilityCurves) -> Chart:
    bins = chart_of(
        {"x": it.predicted, "y": it.observed.value} | vars(it.observed) for it in curves.calibration
    )
    layers = [
        bins.mark_circle(size=60, opacity=1, color=COLOURS["dev"]).encode(
            x=alt.X("x:Q"), y=alt.Y("y:Q")
        ),
        bins.mark_rule(color=COLOURS["dev"]).encode(
            x=alt.X("x:Q"), y=alt.Y("low:Q"), y2=alt.Y2("high:Q")
        ),
    ]
    return _square(layers, _DIAGONAL, "Probability given", "Share that really are")


def _line(points: list[Point], *, stepped: bool = False) -> alt.Chart:
    rows = chart_of({"x": x, "y": y, "at": at} for at, (x, y) in enumerate(points))
    line = rows.mark_line(color=COLOURS["dev"], interpolate="step-before" if stepped else "linear")
    drawn: alt.Chart = line.encode(x=alt.X("x:Q"), y=alt.Y("y:Q"), order=alt.Order("at:Q"))
    return drawn


def _square(layers: list[alt.Chart], yardstick: tuple[Point, Point], across: str, up: str) -> Chart:
    scale = alt.Scale(domain=[0, 1])
    dotted = chart_of({"x": x, "y": y} for x, y in yardstick).mark_line(
        color=COLOURS["reference"], strokeDash=[2, 3], strokeWidth=1
    )
    frame = dotted.encode(
        x=alt.X("x:Q", scale=scale, axis=alt.Axis(title=across, format="%", tickCount=5)),
        y=alt.Y("y:Q", scale=scale, axis=alt.Axis(title=up, format="%", tickCount=5)),
    )
    return alt.LayerChart(layer=[frame, *layers], width=_SIDE, height=_SIDE)
