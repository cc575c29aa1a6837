"""What synthesis did, judged from stored predictions like the rest of a report."""

from diagnostics.comparison import judge_treatment
from diagnostics.finding import Finding
from diagnostics.gaps import Ladder
from diagnostics.goal import Goal
from diagnostics.metrics.digits import format_error, format_gap
from diagnostics.predictions import Outputs
from diagnostics.report import Fault, PoolCheck, SynthesisEffect
from diagnostics.scoring import UNSEALED, Scorer
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.verdict import MATTERS
from diagnostics.wording import GAP_TITLES

# Strict, because the interval allows for the luck of the rows but not for that of the backgrounds.
_RISK = 0.01


def effect_of(
    table: Table, goal: Goal, split: Split, scorer: Scorer, outputs: Outputs
) -> SynthesisEffect | None:
    if outputs.controls is None:
        return None
    plain = Outputs(outputs.classes, outputs.controls.without)
    gap: Fault = "mismatch" if "train_dev" in split.sizes else "variance"
    treatment = judge_treatment(table, goal, split, plain, outputs, gap)
    ladders = [_ladder(scorer, it, gap) for it in (plain, outputs)]
    before, after = (getattr(ladder.gaps(None), gap) for ladder in ladders)
    sentences = [treatment.sentence]
    if before and after:
        was, left = (format_gap(goal.metric.name, it, interval=True) for it in (before, after))
        rest = "so some of it remains" if after.above_zero else "which cannot be told from none"
        sentences.append(f"The {GAP_TITLES[gap]} gap was {was} and is now {left}, {rest}.")
    if gap == "variance":
        sentences.append("This split has no train-dev part, so mismatch cannot be measured.")
    return SynthesisEffect(
        treatment.outcome,
        " ".join(sentences),
        gap,
        ladders[0].errors(None),
        before,
        after,
        treatment.narrowed,
        treatment.dev.gain,
        _pool_check(scorer, outputs),
    )


def memorised_pool(metric: str, effect: SynthesisEffect | None) -> list[Finding]:
    if not (effect and (pool := effect.pool) and pool.memorised):
        return []
    message = (
        f"Training images mixed afresh with the {pool.used:,} backgrounds used in training have "
        f"an error of {format_error(metric, pool.on_used)}. With the {pool.kept_out:,} that were "
        f"kept out it is {format_error(metric, pool.on_kept_out)}, which is worse by "
        f"{format_gap(metric, pool.difference, interval=True)}. The model copes with these "
        "backgrounds, not with backgrounds in general. Add more of them, and more varied ones; "
        "more copies will not help."
    )
    return [Finding("memorised-pool", (), message)]


def _ladder(scorer: Scorer, outputs: Outputs, gap: Fault) -> Ladder:
    train, train_dev, dev = (
        scorer.on(part).measure(outputs.predictions, outputs.classes) for part in UNSEALED
    )
    return Ladder(train, train_dev, dev, dev_differs=gap == "mismatch")


def _pool_check(scorer: Scorer, outputs: Outputs) -> PoolCheck | None:
    probe = outputs.controls and outputs.controls.pool
    if not probe:
        return None
    used, kept_out = (
        scorer.measure(it, outputs.classes) for it in (probe.on_used, probe.on_kept_out)
    )
    if not (used and kept_out):
        return None
    worse = kept_out.draws - used.draws
    memorised = worse.estimate(_RISK).above_zero and worse.value >= MATTERS * kept_out.error.value
    return PoolCheck(
        probe.used, probe.kept_out, used.error, kept_out.error, worse.estimate(), memorised
    )
