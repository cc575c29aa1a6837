"""A team's work as it stood at one moment. It holds no row of data, so peers may read it."""

from dataclasses import dataclass

from diagnostics.estimate import Estimate, PartError
from diagnostics.finding import Finding
from diagnostics.goal import Goal
from diagnostics.report import Report
from projects.reviews.approach import Approach

FORMAT = 1


@dataclass(frozen=True)
class FrozenData:
    name: str
    rows: int
    columns: int
    split: int
    # Pairs, because Postgres does not keep the order of an object's keys.
    sizes: tuple[tuple[str, int], ...]
    # Those that bear on the run, if there is one.
    findings: tuple[Finding, ...]
    # The team keeps the examples, so no data check could run.
    private: bool = False


@dataclass(frozen=True)
class FrozenRun:
    id: int
    number: int
    model: str
    settings: str
    dropped: tuple[str, ...]
    hypothesis: str
    report: Report


@dataclass(frozen=True)
class FrozenCategory:
    name: str
    share: Estimate
    left: Estimate


@dataclass(frozen=True)
class FrozenTally:
    id: int
    number: int
    run: int
    metric: str
    errors: int
    reviewed: int
    # The most worth fixing first.
    categories: tuple[FrozenCategory, ...]


@dataclass(frozen=True)
class FrozenLook:
    run: int
    metric: str
    error: PartError


@dataclass(frozen=True)
class Check:
    title: str
    # None when it cannot apply to this team, which then counts neither way.
    met: bool | None
    evidence: str


@dataclass(frozen=True)
class Snapshot:
    goal: Goal | None
    data: FrozenData | None
    run: FrozenRun | None
    tally: FrozenTally | None
    looks: tuple[FrozenLook, ...]
    runs: int
    # The numbers of the runs being served.
    deployed: tuple[int, ...]
    approach: Approach | None = None
    checklist: tuple[Check, ...] = ()
    format: int = FORMAT
