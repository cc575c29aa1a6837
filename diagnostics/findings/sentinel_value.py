"""A number such as -999 that stands for “not measured”."""

import re
from collections.abc import Iterator

import numpy as np

from diagnostics.finding import Finding, MarkMissing, Severity
from diagnostics.findings.evidence import Evidence
from diagnostics.phrases import counted, listed
from diagnostics.splitting.cells import Floats

SAMPLE = 50_000
FEWEST = 3
# 99, -9999, 999.9, -200, and the ends of the integer types.
CODE = re.compile(r"-?9{2,}(\.9+)?|-9|-[1-9]0+|-?3276[78]|65535|-?214748364[78]")


def sentinel_value(evidence: Evidence) -> Iterator[Finding]:
    rows = evidence.visible[:SAMPLE]
    counts: dict[float, dict[str, int]] = {}
    # For each value that stands apart somewhere, whether it could be a cap in all those columns.
    shown: dict[float, bool] = {}
    for column in (*evidence.inputs, evidence.table.column(evidence.target.column)):
        is_a_class = column.name == evidence.target.column and evidence.target.classes
        if column.type != "number" or column.distinct < 4 or is_a_class:
            continue
        values = evidence.values(column, rows)
        values = values[~np.isnan(values)]
        for end in {float(values.min()), float(values.max())} if len(values) else ():
            is_code = bool(CODE.fullmatch(f"{end:.15g}"))
            if not (is_code or end in (0, -1)):
                continue
            count, rest = int((values == end).sum()), values[values != end]
            if count >= FEWEST and _stands_apart(end, count, rest):
                # Under a cap, the other values climb a good part of the way towards it.
                shown[end] = shown.get(end, True) and bool(end > rest.max() > end / 4)
            # Once one column has shown what a code means, it needs no proof in the others.
            elif not (is_code and end < 0):
                continue
            counts.setdefault(end, {})[column.name] = count
    for value in sorted(shown):
        where = listed([f"“{name}” ({count:,})" for name, count in counts[value].items()])
        meaning = (
            "It may stand for a missing value, or be a cap that means “this much or more”. "
            "A cap is better left alone, so check the data's documentation first."
            if shown[value]
            else "It probably stands for a missing value, but models read it as a measurement."
        )
        message = (
            f"{value:.15g} lies far from every other value in {where}, counted in "
            f"{counted(len(rows))}. {meaning}"
        )
        names = tuple(counts[value])
        severity: Severity = "note" if shown[value] else "warning"
        yield Finding("sentinel-value", names, message, MarkMissing(value, names), severity)


def _stands_apart(value: float, count: int, rest: Floats) -> bool:
    levels = np.unique(rest)
    if len(levels) < 3:
        return False
    gap = np.abs(levels - value).min()
    if gap < 2 * np.median(np.diff(levels)):
        return False
    if value == 0:
        # A real zero is common (no purchases) or near the rest; a blood pressure of 0 is neither.
        low, high = np.quantile(rest, [0.25, 0.75])
        return bool(len(levels) >= 20 and count < len(rest) / 4 and gap > high - low)
    if value < 0 <= levels[0]:
        return True
    return bool(value != -1 and gap > (levels[-1] - levels[0]) / 2)
