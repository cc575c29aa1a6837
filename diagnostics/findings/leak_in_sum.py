"""A target that is the sum, difference, product or ratio of other columns."""

from collections.abc import Iterator

import numpy as np

from diagnostics.finding import DropColumns, Finding
from diagnostics.findings.evidence import Evidence
from diagnostics.findings.other_columns import left_by_others
from diagnostics.phrases import counted
from diagnostics.splitting.cells import Floats, Ints, standardised

FEWEST = 30
MOST_FITTED = 500
MOST_TERMS = 12
MOST_WEIGHTED_TERMS = 3
# Room for rounding, as a share of the target's deviation, and for a few mistyped rows.
TOLERANCE = 0.01
HOLDS_IN = 0.95


def leak_in_sum(evidence: Evidence) -> Iterator[Finding]:
    target, rows = evidence.table.column(evidence.target.column), evidence.sample[:2_000]
    numbers = [column for column in evidence.inputs if column.type == "number"]
    if target.type != "number" or len(numbers) < 2 or evidence.outcome(rows).weight < FEWEST:
        return
    total = evidence.values(target, rows)
    terms = np.column_stack([evidence.values(column, rows) for column in numbers])
    for signs, scale in (("+−", np.asarray), ("×÷", _logarithm)):
        found = _formula(scale(terms), scale(total))
        if found is None:
            continue
        weights, holds, checked = found
        used = sorted(np.flatnonzero(weights), key=lambda at: weights[at] < 0)
        names = tuple(numbers[at].name for at in used)
        if (np.abs(weights[used]) == 1).all():
            steps = (f"{signs[int(weights[at] < 0)]} “{numbers[at].name}”" for at in used)
            formula = " ".join(steps).removeprefix(signs[0]).strip()
        elif evidence.outcome(evidence.sample).shows_a_link(left_by_others(evidence, names), 0.05):
            kind = "weighted sum" if signs[0] == "+" else "product of powers"
            formula = f"a {kind} of " + " and ".join(f"“{name}”" for name in names)
        else:
            # Nothing else in the table matters, so this is simply a problem without noise.
            return
        message = (
            f"“{target.name}” can be worked out as {formula}, in {holds:,} of the "
            f"{counted(checked)} checked. A model that sees these columns only does arithmetic."
        )
        yield Finding("target-leak", names, message, DropColumns(names), "fault")
        return


def _logarithm(values: Floats) -> Floats:
    logarithms: Floats = np.log(np.where(values > 0, values, np.nan))
    return logarithms


def _formula(terms: Floats, total: Floats) -> tuple[Floats, int, int] | None:
    """A weight for each term, the rows in which the formula holds, and the rows checked."""
    terms, total = terms[np.isfinite(total)], total[np.isfinite(total)]
    if len(total) < FEWEST:
        return None
    chosen: list[int] = []
    for at in _most_useful(terms, total):
        chosen.append(at)
        complete = np.isfinite(terms[:, chosen]).all(axis=1)
        if complete.sum() < max(FEWEST, len(total) / 4):
            chosen.pop()
            continue
        parts, whole = terms[:, chosen][complete], total[complete]
        room = TOLERANCE * whole.std()
        fitted = np.linalg.lstsq(parts - parts.mean(axis=0), whole - whole.mean())[0]
        fitted[np.abs(fitted) * parts.std(axis=0) < room / 10] = 0
        plain = np.where(np.abs(np.abs(fitted) - 1) < 0.25, np.sign(fitted), 0)
        for weights, allowed, most in (
            (plain, room, MOST_TERMS),
            (fitted, room / 5, MOST_WEIGHTED_TERMS),
        ):
            misses = whole - parts @ weights
            holds = np.abs(misses - np.median(misses)) < allowed
            # A target that is mostly one value agrees with anything, so check its other rows too.
            unusual = whole != np.median(whole)
            if not unusual.any() or min(holds.mean(), holds[unusual].mean()) < HOLDS_IN:
                continue
            if np.count_nonzero(weights) < 2:
                # One column is enough, which is a matter for `leak_alone`.
                return None
            if np.count_nonzero(weights) <= most:
                by_term = np.zeros(terms.shape[1])
                by_term[chosen] = weights
                return by_term, int(holds.sum()), len(holds)
    return None


def _most_useful(terms: Floats, total: Floats) -> Iterator[int]:
    """Forward selection: each column in turn explains the most of what the earlier ones left."""
    terms, left = standardised(terms), total - total.mean()
    shortlist = _shortlist(terms, left)
    remaining = terms[:, shortlist]
    for _ in shortlist:
        lengths = np.einsum("ij,ij->j", remaining, remaining)
        gains = np.where(lengths > 1e-6, (left @ remaining) ** 2 / lengths.clip(1e-6), 0)
        best = int(gains.argmax())
        if not gains[best]:
            return
        yield int(shortlist[best])
        direction = remaining[:, best] / np.sqrt(lengths[best])
        left = left - direction * (direction @ left)
        remaining -= np.outer(direction, direction @ remaining)


def _shortlist(terms: Floats, total: Floats) -> Ints:
    """By weight in one joint fit: income and costs may each say little of profit on their own."""
    fitted = np.argsort(-np.abs(total @ terms), kind="stable")[: min(MOST_FITTED, len(total) // 2)]
    terms = terms[:, fitted]
    weights = np.linalg.solve(terms.T @ terms + 1e-3 * np.eye(len(fitted)), total @ terms)
    return np.sort(fitted[np.argsort(-np.abs(weights), kind="stable")[:MOST_TERMS]])
