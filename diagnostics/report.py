"""The diagnosis of one run under one goal. Errors are fractions, in the metric's error form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from diagnostics.errors import Refused
from diagnostics.estimate import Estimate, PartError
from diagnostics.finding import Finding
from diagnostics.recipe import Param
from diagnostics.slices.condition import Condition
from diagnostics.target import Task

FORMAT = 1

Fault = Literal["bias", "variance", "mismatch"]
Verdict = Literal["bias", "variance", "mismatch", "healthy", "unclear"]
Status = Literal["passed", "failed", "unknown"]


@dataclass(frozen=True)
class Errors:
    """None where there is no such part, or the metric is undefined on it (a note says why)."""

    reference: PartError | None = None
    train: PartError | None = None
    train_dev: PartError | None = None
    dev: PartError | None = None


@dataclass(frozen=True)
class Gaps:
    bias: Estimate | None = None
    variance: Estimate | None = None
    mismatch: Estimate | None = None


@dataclass(frozen=True)
class Summary:
    headline: str
    sentence: str

    @property
    def about_theirs(self) -> str:
        """The headline for a reader whose model it is not."""
        return self.headline.replace("Your model", "The model")


@dataclass(frozen=True)
class Floor:
    """Where `errors.reference` came from. A baseline only bounds Bayes error from above."""

    origin: Literal["stated", "baseline"]
    # Fits a sentence: "radiologists", "the boosting baseline".
    who: str


@dataclass(frozen=True)
class Stage:
    number: int
    title: str
    status: Status
    detail: str


@dataclass(frozen=True)
class AdvisedRun:
    model: str
    params: dict[str, Param]


@dataclass(frozen=True)
class Advice:
    text: str
    run: AdvisedRun | None = None
    # For advice that can be tried: the button's words, and what the new run is expected to show.
    label: str = ""
    hypothesis: str = ""
    gap: Fault | None = None
    # What a page can offer for advice that is no change of model or parameters.
    step: (
        Literal[
            "drop-leaks",
            "threshold",
            "curve",
            "tally",
            "reference",
            "pretrained",
            "fine-tune",
            "synthesis",
        ]
        | None
    ) = None


@dataclass(frozen=True)
class Baseline:
    kind: Literal["random", "majority", "mean", "linear", "boosting", "pinned"]
    name: str
    error: PartError
    # Its dev error minus the run's, on the same rows. Above zero, the run is ahead.
    lead: Estimate | None = None


@dataclass(frozen=True)
class LimitCheck:
    title: str
    # None when it could not be measured.
    met: bool | None
    value: float | None
    shown: str


@dataclass(frozen=True)
class Confusion:
    """Dev rows: `counts[actual][predicted]`. Past a size, the quietest classes share one line."""

    classes: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Residuals:
    """A random sample of dev rows."""

    ids: tuple[int, ...]
    actual: tuple[float, ...]
    predicted: tuple[float, ...]


@dataclass(frozen=True)
class ClassRow:
    """Scores on dev, not errors. None where there is nothing to divide by."""

    name: str
    n: int
    predicted: int
    precision: Estimate | None
    recall: Estimate | None
    f1: float | None


@dataclass(frozen=True)
class SourceRow:
    """One source of data: how people do, and the model on rows it was and was not trained on."""

    name: str
    is_target: bool
    reference: float | None
    trained: PartError | None
    not_trained: PartError | None


@dataclass(frozen=True)
class Slice:
    """Dev rows on which the model does clearly worse than on the others."""

    columns: tuple[str, ...]
    rule: str
    n: int
    # In the slice and outside it: the error rate for classes, RMSE or MAE for a quantity.
    error: float
    elsewhere: float
    metric: str
    # The dev error left if the slice were fixed: in the goal's metric, where that can be said.
    ceiling: float
    ceiling_metric: str
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class CurvePoint:
    """Means over the repeats; a band runs from the best repeat to the worst."""

    size: int
    train: float
    dev: float
    train_low: float
    train_high: float
    dev_low: float
    dev_high: float


@dataclass(frozen=True)
class CurveForecast:
    """Its band is 80%."""

    size: int
    dev: float
    low: float
    high: float


@dataclass(frozen=True)
class Curve:
    points: tuple[CurvePoint, ...]
    forecast: tuple[CurveForecast, ...]
    reading: str
    # The error aimed at, and the rows that would reach it: None means not by data alone.
    # A curve too short or too noisy to tell has no target.
    target: float | None = None
    rows_needed: int | None = None


@dataclass(frozen=True)
class LabelReport:
    """One of several labels, diagnosed as two classes on the rows that have it."""

    name: str
    report: "Report"


@dataclass(frozen=True)
class Sharing:
    """A network for each label against one that they share, on the same unseen rows."""

    # None when the difference could be luck.
    winner: Literal["shared", "separate"] | None
    sentence: str
    separate: PartError
    shared: PartError
    # The error of separate networks minus that of the shared one.
    gain: Estimate


@dataclass(frozen=True)
class PoolCheck:
    """Errors on training images mixed with the backgrounds used, and with those kept out."""

    used: int
    kept_out: int
    on_used: PartError
    on_kept_out: PartError
    difference: Estimate
    memorised: bool


@dataclass(frozen=True)
class SynthesisEffect:
    """The run against the same recipe without synthesis, on the same rows."""

    outcome: Literal["worked", "traded", "backfired", "cannot tell"]
    sentence: str
    # Mismatch, unless the split has no train-dev part to measure it with.
    gap: Fault
    without: Errors
    gap_without: Estimate | None
    gap_with: Estimate | None
    narrowed: Estimate | None
    # By how much dev error fell.
    dev_gain: Estimate | None
    pool: PoolCheck | None


@dataclass(frozen=True)
class Report:
    task: Task
    metric: str
    metric_title: str
    summary: Summary
    # Only a copy made by `withholding.without_verdict` says "withheld".
    verdict: Verdict | Literal["withheld"]
    also: tuple[Fault, ...]
    errors: Errors
    # The plain differences between `errors`.
    gaps: Gaps
    # What the verdict weighed: the part of each gap that can be won back.
    winnable: Gaps
    floor: Floor | None = None
    # When dev is too small, the verdict rests on these errors over train and dev pooled.
    out_of_fold: Errors | None = None
    stages: tuple[Stage, ...] = ()
    advice: tuple[Advice, ...] = ()
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    limits: tuple[LimitCheck, ...] = ()
    confusion: Confusion | None = None
    residuals: Residuals | None = None
    classes: tuple[ClassRow, ...] = ()
    sources: tuple[SourceRow, ...] = ()
    slices: tuple[Slice, ...] = ()
    curve: Curve | None = None
    losses: tuple[float, ...] = ()
    # False for a model trained elsewhere that came without any training row.
    train_sent: bool = True
    labels: tuple[LabelReport, ...] = ()
    sharing: Sharing | None = None
    synthesis: SynthesisEffect | None = None
    format: int = FORMAT

    @property
    def broken_limits(self) -> tuple[LimitCheck, ...]:
        return tuple(limit for limit in self.limits if limit.met is False)

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON: lists for tuples, and never a NaN."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Report":
        if stored.get("format") != FORMAT:
            raise Refused(
                f"This report is in format {stored.get('format')}; this release reads {FORMAT}."
            )
        return msgspec.convert(stored, cls)

    def __str__(self) -> str:
        return f"{self.summary.headline} {self.summary.sentence}"
