"""Copies, near-identical images or groups that a given split leaves in more than one part."""

from collections.abc import Iterator

import numpy as np

from diagnostics.finding import Finding, Severity, SplitAgain
from diagnostics.findings.evidence import Evidence
from diagnostics.phrases import listed
from diagnostics.split import Part

PAIRS: tuple[tuple[Part, Part], ...] = (
    ("dev", "train"),
    ("test", "train"),
    ("test", "dev"),
    ("train_dev", "train"),
)
# A smaller share of a part cannot move its error by more than this.
SERIOUS = 0.01


def split_overlap(evidence: Evidence) -> Iterator[Finding]:
    split, clauses, worst = evidence.split, [], 0.0
    units = {part: split.units[split.positions(part)] for part in split.sizes}
    for part, other in PAIRS:
        if (
            part in units
            and other in units
            and (shared := np.isin(units[part], units[other])).any()
        ):
            worst = max(worst, float(shared.mean()))
            name = part.replace("_", "-")
            clauses.append(f"{shared.sum():,} of {len(shared):,} {name} rows in {other}")
    if not clauses:
        return
    group = split.plan.group
    images = any(column.type == "image" for column in evidence.inputs)
    twin = "the same or a near-identical image" if images else "a copy"
    if group is not None:
        twin += f", or a row with the same “{group}”,"
    message = (
        f"There is {twin} for {listed(clauses)}. "
        "A model can get those right from memory, which flatters its score."
    )
    severity: Severity = "fault" if worst >= SERIOUS else "warning"
    yield Finding("split-overlap", (group,) if group else (), message, SplitAgain(), severity)
