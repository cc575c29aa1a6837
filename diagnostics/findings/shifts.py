"""Parts that come from different distributions, and the columns that show it."""

from collections.abc import Iterator

from diagnostics.finding import Finding, SplitAgain
from diagnostics.findings.evidence import Evidence
from diagnostics.phrases import counted, listed
from diagnostics.split import Part
from diagnostics.splitting.shift import compare


def dev_test_shift(evidence: Evidence) -> Iterator[Finding]:
    if found := _difference(evidence, "dev", "test"):
        names, sentence = found
        message = f"{sentence} Progress on dev may not carry over to test."
        yield Finding("dev-test-shift", names, message, SplitAgain())


def train_dev_shift(evidence: Evidence) -> Iterator[Finding]:
    if found := _difference(evidence, "train", "dev"):
        names, sentence = found
        if "train_dev" in evidence.split.sizes:
            message = f"{sentence} The train-dev part will show whether that costs anything."
            yield Finding("train-dev-shift", names, message, severity="note")
        else:
            message = f"{sentence} With no train-dev part, data mismatch will look like variance."
            yield Finding("train-dev-shift", names, message)


def _difference(evidence: Evidence, one: Part, other: Part) -> tuple[tuple[str, ...], str] | None:
    split = evidence.split
    # That dev is later than train is the point of a split by time.
    inputs = [c for c in evidence.inputs if one != "train" or c.name != split.plan.time]
    found = compare(
        evidence.table, inputs, split.units, split.positions(one), split.positions(other)
    )
    if not found.shifts:
        return None
    columns = listed([f"“{shift.column}” ({shift.distance:.0%})" for shift in found.shifts])
    return tuple(shift.column for shift in found.shifts), (
        f"{one.capitalize()} and {other} differ in {columns}. Each figure is the share of rows "
        f"that would have to change for the two to match, from {counted(found.rows)}."
    )
