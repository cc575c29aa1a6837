"""The third stage: whether a dev score holds on test, or the team has tuned to its dev set."""

from dataclasses import dataclass

from diagnostics.estimate import Estimate, PartError
from diagnostics.metrics.digits import format_error, format_gap
from diagnostics.metrics.draws import Draws
from diagnostics.report import Report, Stage
from diagnostics.verdict import status_of, thresholds
from diagnostics.wording import STAGE_TITLES


@dataclass(frozen=True)
class HoldoutJudgement:
    """`gap` is test error minus dev error. `stage` takes the place of the report's third."""

    gap: Estimate | None
    stage: Stage


def judge_test(report: Report, test: PartError | None, *, dev_uses: int = 1) -> HoldoutJudgement:
    """`dev_uses` counts the runs that were scored on this dev set before the look."""
    dev = report.errors.dev
    if dev is None or test is None:
        detail = f"{report.metric_title} is undefined on {'dev' if dev is None else 'test'}."
        return HoldoutJudgement(None, Stage(3, STAGE_TITLES[3], "unknown", detail))
    gap = Draws.around(test, seed=1) - Draws.around(dev, seed=2)
    guessing = [
        it.error.value for it in report.baselines if it.kind in ("random", "majority", "mean")
    ]
    status = status_of(gap, *thresholds(dev.value, min(guessing, default=0)))
    shown = (
        f"Test is {format_error(report.metric, test)} against {format_error(report.metric, dev)} "
        f"on dev, a gap of {format_gap(report.metric, gap.estimate(), interval=True)}."
    )
    if status == "passed":
        meaning = "The dev score holds."
    elif status == "unknown":
        meaning = "There are too few rows to tell that from luck. Report the test figure."
    elif dev_uses > 1:
        meaning = (
            f"After {dev_uses:,} runs scored on it, your choices have fitted the dev set. Report "
            "the test figure, and get a larger or fresh dev set before tuning further."
        )
    else:
        meaning = "Dev was used only once, so tuning is not the cause: test differs from dev."
    return HoldoutJudgement(gap.estimate(), Stage(3, STAGE_TITLES[3], status, f"{shown} {meaning}"))
