"""Where a model goes wrong on dev: a confusion matrix for classes, residuals for a quantity."""

import altair as alt

from diagnostics.charts.theme import ALERT, COLOURS, INK, WIDTH, Chart, chart_of
from diagnostics.report import Confusion, Residuals

_RIGHT = "#009e73"


def confusion_matrix(confusion: Confusion) -> Chart:
    """Shaded by share of the row, so that a rare class shows as well as a common one."""
    classes = list(confusion.classes)
    cells = [
        {
            "actual": actual,
            "predicted": predicted,
            "count": count,
            "shade": 0.1 + 0.6 * count / sum(counts),
            "colour": _RIGHT if actual == predicted else ALERT,
        }
        for actual, counts in zip(classes, confusion.counts, strict=True)
        for predicted, count in zip(classes, counts, strict=True)
        if count
    ]
    side = min(80, max(24, WIDTH // len(classes)))
    fits_across = max(map(len, classes)) * 7 <= side
    scale = alt.Scale(domain=classes, padding=0.04)
    across = alt.Axis(orient="top", labelAngle=0 if fits_across else -45, labelLimit=110)
    grid = chart_of(cells).encode(
        x=alt.X("predicted:N", title="Predicted", scale=scale, axis=across),
        y=alt.Y("actual:N", title="Actual", scale=scale, axis=alt.Axis(labelLimit=110)),
    )
    shades = grid.mark_rect(cornerRadius=2).encode(
        color=alt.Color("colour:N", scale=None), opacity=alt.Opacity("shade:Q", scale=None)
    )
    counts = grid.mark_text(fontSize=14 if side >= 48 else 11).encode(
        text=alt.Text("count:Q", format=",")
    )
    return alt.LayerChart(layer=[shades, counts], width=alt.Step(side), height=alt.Step(side))


def residual_plot(residuals: Residuals) -> Chart:
    pairs = zip(residuals.actual, residuals.predicted, strict=True)
    rows = chart_of({"predicted": said, "miss": actual - said} for actual, said in pairs)
    miss = alt.Y("miss:Q", title="Actual − predicted", axis=alt.Axis(tickCount=5))
    dots = rows.mark_circle(size=18, opacity=0.55, color=COLOURS["dev"], aria=False).encode(
        x=alt.X("predicted:Q", title="Predicted", scale=alt.Scale(zero=False)).axis(tickCount=5),
        y=miss,
    )
    zero = chart_of([{"miss": 0}]).mark_rule(color=INK).encode(y=miss)
    return alt.LayerChart(layer=[dots, zero], width=WIDTH, height=220)
