"""What a team is trying to do: one metric to optimize, limits to meet, and levels to aim at."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from diagnostics.metrics.catalogue import METRICS, MetricKind
from diagnostics.metrics.digits import format_score
from diagnostics.target import Target

FORMAT = 1

Average = Literal["binary", "macro", "micro"]
LimitKind = Literal["metric", "latency", "size", "memory"]
LIMIT_UNITS: dict[LimitKind, str] = {"latency": "ms", "size": "MB", "memory": "MB"}


@dataclass(frozen=True)
class Cost:
    """The price of one kind of mistake."""

    actual: str
    predicted: str
    cost: float


@dataclass(frozen=True)
class Metric:
    name: str
    positive: str | None = None
    # "binary" scores the positive class alone, also among many classes.
    average: Average | None = None
    beta: float = 1.0
    costs: tuple[Cost, ...] = ()
    # A column that says how much each row counts.
    weight: str | None = None
    # A column, such as a region: the metric is computed within each of its values.
    group: str | None = None
    over: Literal["mean", "worst"] = "mean"

    @property
    def kind(self) -> MetricKind:
        return METRICS[self.name]

    @property
    def title(self) -> str:
        """In full, such as “Recall of “yes”, worst over region”."""
        title = f"F{self.beta:g}" if self.name == "fbeta" else self.kind.title
        if self.average == "binary":
            title += f" of “{self.positive}”"
        elif self.average:
            title += f", {self.average} average"
        if self.weight:
            title += f", weighted by {self.weight}"
        return title + (f", {self.over} over {self.group}" if self.group else "")


@dataclass(frozen=True)
class Reference:
    """How well people do, in the metric's error form."""

    error: float
    who: str = "people"
    # Which data it was measured on: what the model trains on, what dev and test hold, or both.
    source: Literal["all", "training", "target"] = "all"
    # Where the figure comes from: a paper, or the team's own study.
    citation: str = ""
    # Stands in for Bayes error. With none marked, the lowest does.
    proxy: bool = False
    # Known when the level was measured on a sample.
    interval: tuple[float, float] | None = None
    n: int | None = None


@dataclass(frozen=True)
class Pinned:
    """An existing system to beat, in the metric's error form."""

    name: str
    error: float


@dataclass(frozen=True)
class Limit:
    """A satisficing threshold: at least `bound` of a score, at most `bound` of anything else."""

    kind: LimitKind
    bound: float
    metric: Metric | None = None

    @property
    def at_least(self) -> bool:
        return self.metric is not None and self.metric.kind.is_score

    @property
    def title(self) -> str:
        name = self.metric.title if self.metric else self.kind.capitalize()
        return f"{name} {'at least' if self.at_least else 'at most'} {self.format(self.bound)}"

    def format(self, value: float) -> str:
        if self.metric:
            return format_score(self.metric.name, self.metric.kind.score(value))
        return f"{float(f'{value:.4g}'):,g} {LIMIT_UNITS[self.kind]}"

    def allows(self, value: float) -> bool:
        on_the_line = math.isclose(value, self.bound, rel_tol=1e-9)
        return on_the_line or (value > self.bound if self.at_least else value < self.bound)


@dataclass(frozen=True)
class Goal:
    target: Target
    metric: Metric
    references: tuple[Reference, ...] = ()
    limits: tuple[Limit, ...] = ()
    pinned: tuple[Pinned, ...] = ()
    format: int = FORMAT

    def bayes_proxy(self, source: Literal["training", "target"] = "training") -> Reference | None:
        levels = [level for level in self.references if level.source in ("all", source)]
        return min(
            levels, key=lambda it: (not it.proxy, it.source == "all", it.error), default=None
        )

    def only(self, at: int) -> "Goal":
        """For one of several labels. Levels and limits were stated for them all, so stay behind."""
        target = self.target.only(at)
        metric = replace(self.metric, name=self.metric.name.removeprefix("label_"))
        if "positive" in metric.kind.options:
            metric = replace(metric, average="binary", positive=target.classes[1])
        return Goal(target, metric)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that scoring reads, the target first."""
        metrics = [self.metric, *(limit.metric for limit in self.limits if limit.metric)]
        names = [name for it in metrics for name in (it.weight, it.group) if name]
        return tuple(dict.fromkeys([*self.target.columns, *names]))
