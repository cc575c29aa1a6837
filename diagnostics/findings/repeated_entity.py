"""A patient, customer or machine with rows in both train and dev.

An ordinary category repeats too. An entity is one whose rows resemble each other, in the label
and in other columns, so that a model can score well by recognising it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.finding import Finding, SplitByGroup
from diagnostics.findings.evidence import SAMPLE, Evidence
from diagnostics.findings.names import words_in
from diagnostics.findings.neighbours import Outcome
from diagnostics.phrases import counted
from diagnostics.splitting.cells import Ints, firsts, numbered

NAMES = {
    *("id", "uuid", "subject", "subj", "patient", "participant", "person", "user", "customer"),
    *("client", "account", "student", "speaker", "author", "writer", "household", "animal"),
    *("session", "device", "machine", "player", "driver", "employee", "donor"),
}
# Words that make a column a fact about the entity instead, as in “patient_age”.
NAMING = {"no", "nr", "num", "number", "code", "key", "name", "ref"}
FEWEST_NAMED = 8
FEWEST_UNNAMED = 20
COLUMNS_READ = 50
UNNAMED_READ = 200


@dataclass(frozen=True, order=True)
class _Entity:
    named: bool
    explained: float
    name: str
    rows: int
    seen: float


def repeated_entity(evidence: Evidence) -> Iterator[Finding]:
    plan = evidence.split.plan
    # In a split by time, meeting the same entities again is the task.
    if plan.group is not None or plan.time is not None:
        return
    left_out = (*evidence.target.columns, *plan.not_inputs)
    columns = [
        c for c in evidence.table.columns if c.name not in left_out and _repeats(evidence, c)
    ]
    # Entities come early in a table; the thousands of counts in a wide one are not worth reading.
    columns = [c for at, c in enumerate(columns) if at < UNNAMED_READ or _is_named(c)]
    best = max(filter(None, (_examine(evidence, column) for column in columns)), default=None)
    if best is None:
        return
    count = evidence.table.column(best.name).distinct
    message = (
        f"The rows come from only {count:,} values of “{best.name}”, and {best.seen:.0%} of dev "
        f"rows share theirs with train. Knowing it explains {max(best.explained, 0):.0%} of "
        f"“{evidence.target.column}” (checked on {counted(best.rows)}). If the model will meet "
        "new ones, dev flatters it."
    )
    yield Finding("repeated-entity", (best.name,), message, SplitByGroup(best.name))


def _is_named(column: Column) -> bool:
    words = words_in(column.name)
    return column.type == "id" or "id" in words or bool(words & NAMES and words <= NAMES | NAMING)


def _repeats(evidence: Evidence, column: Column) -> bool:
    filled = len(evidence.labels) - column.missing
    fewest = FEWEST_NAMED if _is_named(column) else FEWEST_UNNAMED
    if column.type in ("date", "image") or not fewest <= column.distinct <= filled / 1.5:
        return False
    if column.type == "text":
        return _is_named(column)
    if column.type == "number":
        return not (evidence.values(column, evidence.visible[:200]) % 1 > 0).any()
    return True


def _examine(evidence: Evidence, column: Column) -> _Entity | None:
    cells = evidence.table.frame[column.name]
    entities = np.where(cells.isna(), -1, numbered(cells))
    rows = _sample(evidence, entities)
    sets, named = numbered(entities[rows]), _is_named(column)
    pairs = len(rows) - sets.max(initial=0) - 1
    if pairs < 30:
        return None
    outcome = evidence.outcome(rows)
    explained = 1 - outcome.left_within(sets)
    noise = 4 / np.sqrt(max(outcome.weight * pairs / len(rows), 1))
    tells_label = explained >= max(0.05 if named else 0.25, noise)
    if named:
        is_entity = tells_label or _traits(evidence, column, rows, sets) >= 2
    else:
        is_entity = (
            tells_label
            and not _is_a_scale(evidence, column, rows, sets, outcome)
            and _traits(evidence, column, rows, sets) >= 2
        )
    if not is_entity:
        return None
    train, dev = (entities[evidence.split.positions(part)] for part in ("train", "dev"))
    seen = float(np.isin(dev, train[train >= 0]).mean())
    return _Entity(named, explained, column.name, len(rows), seen) if seen >= 0.2 else None


def _sample(evidence: Evidence, entities: Ints) -> Ints:
    """Whole entities where they are small, or no two sampled rows would share one."""
    rows = evidence.visible[entities[evidence.visible] >= 0]
    rows = rows[numbered(entities[rows]) < SAMPLE // 4][: 4 * SAMPLE]
    # Copies resemble each other for another reason.
    return rows[firsts(numbered(evidence.split.units[rows]))][:SAMPLE]


def _traits(evidence: Evidence, entity: Column, rows: Ints, sets: Ints) -> int:
    """How many other columns vary mostly between entities, and little within one."""
    others = [c for c in evidence.inputs if c != entity and c.type not in ("text", "image")]
    traits = (
        Outcome(
            np.nan_to_num(evidence.values(column, rows), nan=-1),
            is_class=column.type in ("category", "boolean"),
        )
        for column in others[:COLUMNS_READ]
    )
    return sum(trait.weight >= 30 and trait.left_within(sets) <= 0.5 for trait in traits)


def _is_a_scale(
    evidence: Evidence, column: Column, rows: Ints, sets: Ints, outcome: Outcome
) -> bool:
    """Ages 41 and 42 are alike, whereas patients 41 and 42 are not."""
    if column.type != "number":
        return False
    if outcome.is_class:
        shares = pd.crosstab(sets, outcome.values, normalize="index").to_numpy()
    else:
        shares = pd.Series(outcome.values).groupby(sets).mean().to_numpy()[:, None]
    order = evidence.values(column, rows)[firsts(sets)].argsort()
    # Values with few rows have noisy means, so they count for less.
    sizes = np.bincount(sets)[order]
    weights = np.minimum(sizes[1:], sizes[:-1])
    steps = (np.diff(shares[order], axis=0) ** 2).sum(axis=1)
    spread = ((shares[order] - np.average(shares[order], 0, sizes)) ** 2).sum(axis=1)
    return bool(np.average(steps, weights=weights) < 1.2 * np.average(spread, weights=sizes))
