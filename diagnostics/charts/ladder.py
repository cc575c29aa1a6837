"""The error ladder: each error as a bar, and between two bars the gap that separates them."""

import altair as alt

from diagnostics.charts.theme import ALERT, COLOURS, INK, WIDTH, Chart, chart_of, error_axis
from diagnostics.estimate import Estimate
from diagnostics.metrics.digits import format_error, format_gap
from diagnostics.report import Gaps, Report

_POOLED = "out of fold"
_GAP_TITLES = {"bias": "avoidable bias", "mismatch": "data mismatch", "tuning": "dev to test"}


def ladder(report: Report, test: Estimate | None = None, live: Estimate | None = None) -> Chart:
    errors, gaps, metric = report.errors, report.gaps, report.metric
    # Each rung, with the gap that leads down to it.
    rungs = [
        ("reference", errors.reference, ""),
        ("train", errors.train, "bias"),
        ("train_dev", errors.train_dev, "variance"),
        ("dev", errors.dev, "mismatch" if errors.train_dev else "variance"),
        ("test", test, "tuning"),
        ("live", live, "test to live" if test else "dev to live"),
    ]
    if pooled := report.out_of_fold:
        # The verdict was reached on these, so its gaps are drawn to them and dev stands apart.
        gaps = Gaps()
        rungs[:4] = [
            ("reference", pooled.reference, ""),
            ("train", pooled.train, "bias"),
            (_POOLED, pooled.dev, "variance"),
            ("dev", errors.dev, ""),
        ]
    bars, steps, order = [], [], []
    above: Estimate | None = None
    for part, error, fault in rungs:
        if error is None:
            above = above if part in ("train_dev", "test") else None
            continue
        if above and fault:
            order.append(_GAP_TITLES.get(fault, fault))
            step = error.value - above.value
            # Shown to the digits that this rung's own interval supports.
            plain = Estimate(step, error.low - above.value, error.high - above.value)
            gap = getattr(gaps, fault, None) or plain
            # A model that beats the reference on its training rows has no bias to avoid.
            beaten = fault == "bias" and step <= 0
            steps.append(
                {
                    "row": order[-1],
                    "start": error.value if beaten else above.value,
                    "value": error.value,
                    "end": error.value if beaten else max(above.value, error.value),
                    "text": "none" if beaten else format_gap(metric, gap),
                    "colour": ALERT if fault in (report.verdict, *report.also) else "#8a8f9880",
                }
            )
        order.append(part.replace("_", "-").capitalize())
        text = format_error(metric, error)
        bars.append(
            {"row": order[-1], "colour": COLOURS.get(part, COLOURS["dev"]), "text": text}
            | vars(error)
        )
        above = error

    row = alt.Y("row:N", scale=alt.Scale(domain=order), title=None)
    value = alt.X("value:Q", axis=error_axis(metric))
    colour = alt.Color("colour:N", scale=None)
    rung, between = chart_of(bars).encode(y=row), chart_of(steps).encode(y=row)
    return alt.LayerChart(
        layer=[
            rung.mark_bar(size=20, cornerRadiusEnd=3).encode(x=value, color=colour),
            rung.mark_rule(color=INK).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q")),
            rung.mark_text(align="left", dx=6, fontWeight="bold").encode(
                x=alt.X("high:Q"), text=alt.Text("text:N")
            ),
            between.mark_bar(size=7).encode(x=value, x2=alt.X2("start:Q"), color=colour),
            between.mark_text(align="left", dx=6).encode(x=alt.X("end:Q"), text=alt.Text("text:N")),
        ],
        width=WIDTH - 90,
        height=alt.Step(32),
    )
