"""Something a team should know about its data. `diagnostics.findings` looks for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import msgspec

# A fault makes the scores wrong, a warning may, and a note only informs. Worst first.
Severity = Literal["fault", "warning", "note"]

# Every code, with its heading on a page. Each has an entry in docs/findings.md.
TITLES = {
    "target-leak": "A column gives the answer away",
    "split-overlap": "Examples are shared between parts",
    "repeated-entity": "The same entity is on both sides of the split",
    "time-order": "The rows follow time",
    "sentinel-value": "A number stands for a missing value",
    "conflicting-labels": "Identical inputs have different labels",
    "rare-class": "A class has very few rows",
    "imbalance": "The classes are unbalanced",
    "dev-test-shift": "Dev and test differ",
    "train-dev-shift": "Train differs from dev",
    "constant-column": "A column never changes",
    "identifier-column": "Identifiers are left out",
    "swapped-classes": "Two classes look swapped",
    "duplicate-classes": "One class seems to have two names",
    "no-better-than-baseline": "The model does no better than guessing",
    "suspect-a-bug": "Even a few rows cannot be fitted",
    "memorised-pool": "The pool of backgrounds was memorised",
}


class _Remedy(msgspec.Struct, frozen=True, tag_field="kind"):
    """Stored with a `kind`, and shown as one button that reads `label`."""


class DropColumns(_Remedy, frozen=True, tag="drop-columns"):
    columns: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"Leave {'it' if len(self.columns) == 1 else 'them'} out of runs"


class SplitByGroup(_Remedy, frozen=True, tag="split-by-group"):
    column: str

    @property
    def label(self) -> str:
        return f"Split by “{self.column}”"


class SplitByTime(_Remedy, frozen=True, tag="split-by-time"):
    column: str

    @property
    def label(self) -> str:
        return f"Split in order of “{self.column}”"


class MarkMissing(_Remedy, frozen=True, tag="mark-missing"):
    value: float
    columns: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"Read {self.value:.15g} as missing"


class UseMetric(_Remedy, frozen=True, tag="use-metric"):
    metric: str

    @property
    def label(self) -> str:
        return f"Score with {self.metric.replace('_', ' ')}"


class SplitAgain(_Remedy, frozen=True, tag="split-again"):
    """A fresh split that does not follow a split column."""

    @property
    def label(self) -> str:
        return "Split again"


Remedy = DropColumns | SplitByGroup | SplitByTime | MarkMissing | UseMetric | SplitAgain


@dataclass(frozen=True)
class Finding:
    code: str
    columns: tuple[str, ...]
    message: str
    remedy: Remedy | None = None
    severity: Severity = "warning"
    # Among several labels, the one that it is about. Empty when it is about them all.
    label: str = ""

    @property
    def title(self) -> str:
        return TITLES[self.code]


def leaking_columns(findings: Iterable[Finding]) -> tuple[str, ...]:
    leaks = (finding for finding in findings if finding.code == "target-leak")
    return tuple(dict.fromkeys(name for leak in leaks for name in leak.columns))
