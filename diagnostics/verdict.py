"""From a ladder of errors to what holds the model back. docs/method.md gives the rules."""

from dataclasses import dataclass, field
from typing import Literal

from diagnostics.gaps import Ladder, Level
from diagnostics.metrics.draws import Draws
from diagnostics.report import Fault, Gaps, Status, Verdict

RISK = 0.05
# A gap matters from this share of the dev error.
MATTERS = 0.1
# Near zero error a tenth is out of any sample's reach, so this share of guessing's error is small.
NEGLIGIBLE = 0.01
# Below this share of guessing's error, a difference is the arithmetic's and not the model's.
ROUNDING = 1e-6
# Setting a team's own reference aside takes firmer evidence, and several models get to try.
RISK_OF_BEATING = 0.01


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    also: tuple[Fault, ...] = ()
    floor: Level | None = None
    winnable: Gaps = field(default_factory=Gaps)
    # "failed" is a real gap, "passed" one shown to be small. A gap not measured is absent.
    statuses: dict[Fault, Status] = field(default_factory=dict)
    # The stated reference was set aside, because a model does better.
    reference_beaten: bool = False
    # With no stated floor, what showed that held-out error can come down.
    won_back_by: Literal["baseline", "more data"] | None = None

    @property
    def faults(self) -> tuple[Fault, ...]:
        if self.verdict == "healthy" or self.verdict == "unclear":
            return ()
        return (self.verdict, *self.also)

    @property
    def has_stated_floor(self) -> bool:
        return self.floor is not None and self.floor.floor.origin == "stated"


def judge(ladder: Ladder) -> Judgement:
    beaten = _reference_is_beaten(ladder)
    stated = None if beaten else ladder.reference
    floor = stated or ladder.best_baseline
    if ladder.dev is None:
        return Judgement("unclear", floor=floor, reference_beaten=beaten)
    matters, small = thresholds(ladder.dev.error.value, ladder.guessing)
    gaps = _winnable(ladder, floor, stated)
    statuses = {
        fault: status_of(gap, matters, small, RISK / len(gaps)) for fault, gap in gaps.items()
    }
    won_back_by = None if stated else _won_back_by(ladder, matters)
    if not stated:
        if statuses.get("variance") == "failed" and not won_back_by:
            statuses["variance"] = "unknown"
        # The true floor lies anywhere between a baseline and zero.
        if ladder.train and statuses.get("bias") != "failed":
            statuses["bias"] = "passed" if ladder.train.error.high <= small else "unknown"

    real = [fault for fault in gaps if statuses[fault] == "failed"]
    real.sort(key=lambda fault: -_rounded(gaps[fault].value))
    also = tuple(it for it in real[1:] if _at_least(gaps[it].value, gaps[real[0]].value / 2))
    all_small = "variance" in statuses and set(statuses.values()) == {"passed"}
    nothing = Draws.exactly(0)
    return Judgement(
        verdict=real[0] if real else "healthy" if all_small else "unclear",
        also=also,
        floor=floor,
        winnable=Gaps(**{fault: gap.at_least(nothing).estimate() for fault, gap in gaps.items()}),
        statuses=statuses,
        reference_beaten=beaten,
        won_back_by=won_back_by,
    )


def thresholds(dev_error: float, guessing: float) -> tuple[float, float]:
    """The size from which a gap matters, and the size under which it is small."""
    tenth = MATTERS * dev_error
    return max(tenth, ROUNDING * guessing), max(tenth, NEGLIGIBLE * guessing)


def status_of(gap: Draws, matters: float, small: float, risk: float = RISK) -> Status:
    if _at_least(gap.value, matters) and gap.estimate(risk).above_zero:
        return "failed"
    return "passed" if gap.estimate().high <= small else "unknown"


def _winnable(ladder: Ladder, floor: Level | None, stated: Level | None) -> dict[Fault, Draws]:
    gaps: dict[Fault, Draws] = {}
    if ladder.train and floor:
        gaps["bias"] = ladder.train.draws - floor.draws
    if ladder.train and ladder.held_out:
        start = ladder.train.draws.at_least(stated.draws) if stated else ladder.train.draws
        gaps["variance"] = ladder.held_out.draws - start
    if ladder.train_dev and ladder.dev:
        gaps["mismatch"] = _winnable_mismatch(ladder, ladder.train_dev.draws, ladder.dev.draws)
    return gaps


def _winnable_mismatch(ladder: Ladder, train_dev: Draws, dev: Draws) -> Draws:
    """Where people too find dev's data harder, that much of the gap is there to stay."""
    theirs, ours = ladder.dev_reference, ladder.reference
    if theirs is None or theirs is ours or _beats(dev, theirs):
        return dev - train_dev
    if ours is None:
        return dev - train_dev.at_least(theirs.draws)
    return dev - train_dev - (theirs.draws - ours.draws).at_least(Draws.exactly(0))


def _reference_is_beaten(ladder: Ladder) -> bool:
    if ladder.reference is None:
        return False
    rivals = [level.draws for level in ladder.baselines]
    rivals += [ladder.held_out.draws] if ladder.held_out else []
    return any(_beats(rival, ladder.reference) for rival in rivals)


def _beats(error: Draws, level: Level) -> bool:
    return (error - level.draws).estimate(RISK_OF_BEATING).below_zero


def _won_back_by(ladder: Ladder, matters: float) -> Literal["baseline", "more data"] | None:
    def shown(gain: Draws) -> bool:
        # One-sided: the gap itself has passed its test, and this only backs it up.
        return status_of(gain, matters, small=0, risk=2 * RISK) == "failed"

    held_out, baseline = ladder.held_out, ladder.best_baseline
    if held_out and baseline and shown(held_out.draws - baseline.draws):
        return "baseline"
    if ladder.half_data_cost and shown(ladder.half_data_cost):
        return "more data"
    return None


def _at_least(size: float, bar: float) -> bool:
    return _rounded(size) >= _rounded(bar)


def _rounded(size: float) -> float:
    """So that 0.30 - 0.15 ties with 0.15."""
    return float(f"{size:.9g}")
