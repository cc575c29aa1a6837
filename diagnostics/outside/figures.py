"""A verdict from error rates and set sizes alone."""

from dataclasses import dataclass

from diagnostics.advice import MISMATCH
from diagnostics.gaps import Ladder, Level
from diagnostics.goal import Metric, Reference
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.measuring import Measured
from diagnostics.outside.advice import TREATMENTS
from diagnostics.report import Advice, Errors, Fault, Stage, Summary, Verdict
from diagnostics.verdict import judge
from diagnostics.wording import Teller


@dataclass(frozen=True)
class Figure:
    """The share of `rows` independent examples that a model gets wrong."""

    error: float
    rows: int


@dataclass(frozen=True)
class FiguresReport:
    verdict: Verdict
    also: tuple[Fault, ...]
    summary: Summary
    errors: Errors
    stages: tuple[Stage, ...]
    advice: tuple[Advice, ...]
    notes: tuple[str, ...]


def judge_figures(
    reference: float | None, train: Figure, train_dev: Figure | None, dev: Figure
) -> FiguresReport:
    # Seeds apart from each other and from a reference's, because the sets share no rows.
    own, like_train, unseen = (
        Measured.of(Draws.of_rate(it.error, it.rows, seed), it.rows) if it else None
        for seed, it in enumerate((train, train_dev, dev), start=2)
    )
    level = None if reference is None else Level.stated(Reference(reference))
    ladder = Ladder(own, like_train, unseen, level, level, dev_differs=train_dev is not None)
    judgement = judge(ladder)
    teller = Teller(Metric("accuracy"), ladder, judgement)
    return FiguresReport(
        judgement.verdict,
        judgement.also,
        teller.summary(()),
        ladder.errors(judgement.floor),
        teller.stages()[:2],
        tuple(it for fault in judgement.faults for it in TREATMENTS.get(fault, MISMATCH)),
        tuple(teller.notes()),
    )
