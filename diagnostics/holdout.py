"""The last two stages: whether a dev score holds on test, and whether it then holds in use."""

from dataclasses import dataclass

from diagnostics.estimate import Estimate, PartError
from diagnostics.metrics.digits import format_step
from diagnostics.metrics.draws import Draws
from diagnostics.report import Report, Stage, Status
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
    gap, status, shown = _step(report, "Test", test, "dev", dev)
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
    return HoldoutJudgement(gap, Stage(3, STAGE_TITLES[3], status, f"{shown} {meaning}"))


def judge_live(report: Report, test: PartError | None, live: PartError | None) -> Stage:
    """Against test, or against dev while test is sealed. `live` is of a random sample."""
    name, before = ("test", test) if test else ("dev", report.errors.dev)
    if live is None or before is None:
        return Stage(4, STAGE_TITLES[4], "unknown", "Label a random sample of its traffic to tell.")
    _, status, shown = _step(report, "Live error", live, name, before)
    if status == "passed":
        meaning = "The score holds in use."
    elif status == "unknown":
        meaning = "There are too few rows to tell that from luck. Label more of the sample."
    else:
        meaning = "It does worse in use, so take your dev and test sets from live traffic."
    return Stage(4, STAGE_TITLES[4], status, f"{shown} {meaning}")


def _step(
    report: Report, title: str, error: PartError, name: str, before: PartError
) -> tuple[Estimate, Status, str]:
    """From one rung of the ladder to the next: the gap, whether it matters, and both in words."""
    gap = Draws.around(error, seed=1) - Draws.around(before, seed=2)
    guessing = [
        it.error.value for it in report.baselines if it.kind in ("random", "majority", "mean")
    ]
    status = status_of(gap, *thresholds(before.value, min(guessing, default=0)))
    after, earlier, step = format_step(report.metric, error, before, gap.estimate())
    shown = f"{title} is {after} against {earlier} on {name}, a gap of {step}."
    return gap.estimate(), status, shown
