from collections.abc import Mapping, Sequence

import altair as alt

from diagnostics.charts.theme import COLOURS, WIDTH, Chart, chart_of, error_axis, part_colours
from diagnostics.report import Curve, CurveForecast, CurvePoint

# Okabe and Ito's colours again. Shapes tell the runs apart too, as in print.
_RUN_COLOURS = ["#009e73", "#d55e00", "#0072b2", "#cc79a7", "#56b4e9", "#8a8f98"]
# Left to itself, a logarithmic axis labels 100, 200 and 1k but not 500.
_SIZES = [step * 10**power for power in range(9) for step in (1, 2, 5)]


def learning_curve(curve: Curve, metric: str, reference: float | None) -> Chart:
    """Measured errors as solid lines, and the forecast as a dashed one."""
    measured = [
        {"size": point.size, "part": part, "error": error, "low": low, "high": high}
        for point in curve.points
        for part, error, low, high in (
            ("train", point.train, point.train_low, point.train_high),
            ("dev", point.dev, point.dev_low, point.dev_high),
        )
    ]
    ahead = [
        {
            "size": point.size,
            "part": "dev",
            "error": point.dev,
            "low": point.low,
            "high": point.high,
        }
        for point in curve.forecast
    ]
    size, error = _size_axis(), alt.Y("error:Q", axis=error_axis(metric))
    colour = alt.Color("part:N", scale=part_colours("train", "dev"), title=None)
    past = chart_of(measured).encode(x=size, color=colour)
    future = chart_of(measured[-1:] + ahead).encode(x=size, color=colour)
    layers = [
        past.mark_line(point=True).encode(y=error),
        past.mark_area(opacity=0.2).encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q")),
        future.mark_line(strokeDash=[5, 4]).encode(y=error),
        future.mark_area(opacity=0.12).encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q")),
    ]
    if reference is not None:
        level = chart_of([{"error": reference}]).encode(y=error)
        layers += [
            level.mark_rule(color=COLOURS["reference"], strokeDash=[2, 3]),
            # Beside the plot, where it can meet neither a line nor the axis.
            level.mark_text(text="reference", align="left", x=WIDTH + 5),
        ]
    return alt.LayerChart(layer=layers, width=WIDTH, height=220)


def overlaid_curves(curves: Mapping[str, Curve], metric: str) -> Chart:
    """Each run's dev error, by the run's name."""
    measured = [
        {"run": name, "size": it.size, "error": it.dev, "low": it.dev_low, "high": it.dev_high}
        for name, curve in curves.items()
        for it in curve.points
    ]
    ahead = [
        {"run": name, "size": it.size, "error": it.dev}
        for name, curve in curves.items()
        for it in list[CurvePoint | CurveForecast]([curve.points[-1], *curve.forecast])
    ]
    names, error = list(curves), alt.Y("error:Q", axis=error_axis(metric))
    legend = alt.Legend(title=None, direction="vertical", labelLimit=WIDTH, symbolOpacity=1)
    colour = alt.Color("run:N", scale=alt.Scale(domain=names, range=_RUN_COLOURS), legend=legend)
    shape = alt.Shape("run:N", scale=alt.Scale(domain=names), legend=legend)
    past, future = (chart_of(it).encode(x=_size_axis(), color=colour) for it in (measured, ahead))
    layers = [
        past.mark_point(filled=True, opacity=1, size=45).encode(y=error, shape=shape),
        past.mark_line().encode(y=error),
        past.mark_area(opacity=0.15).encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q")),
        future.mark_line(strokeDash=[5, 4]).encode(y=error),
    ]
    return alt.LayerChart(layer=layers, width=WIDTH, height=240)


def _size_axis() -> alt.X:
    return alt.X(
        "size:Q",
        scale=alt.Scale(type="log", nice=False),
        axis=alt.Axis(title="Training rows", format="~s", values=_SIZES, grid=False),
    )


def loss_curve(losses: Sequence[float]) -> Chart:
    rows = chart_of({"iteration": at, "loss": loss} for at, loss in enumerate(losses, start=1))
    line: Chart = rows.mark_line(color=COLOURS["train"], point=len(losses) < 20).encode(
        x=alt.X(
            "iteration:Q", axis=alt.Axis(title="Iteration", tickMinStep=1, tickCount=5, grid=False)
        ),
        y=alt.Y(
            "loss:Q",
            axis=alt.Axis(
                title="Training loss",
                format="~s" if max(losses) >= 1e6 else alt.Undefined,
                tickCount=5,
            ),
        ),
    )
    return line.properties(width=WIDTH, height=180)
