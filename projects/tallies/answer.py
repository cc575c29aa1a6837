"""What a tally says: the categories ranked by what fixing each would be worth."""

from collections import Counter as Counts
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from diagnostics.goal import Metric
from diagnostics.metrics.rows import Floats
from diagnostics.tallying.agreement import alpha
from diagnostics.tallying.ceilings import Ceiling, Counter, Lead
from projects.tallies.models import Category, Tally
from projects.tallies.votes import Votes


@dataclass(frozen=True)
class Line:
    category: Category
    # None until an example has been judged for the category.
    ceiling: Ceiling | None
    agreement: float | None
    # The row ids of the examples that count for it.
    rows: list[int]


@dataclass(frozen=True)
class Overlap:
    first: str
    second: str
    examples: int


@dataclass(frozen=True)
class PartAnswer:
    part: str
    metric: Metric
    error: float
    errors: int
    drawn: int
    reviewed: int
    # Reviewed, and in no category.
    unexplained: int
    # The most worth fixing first.
    lines: list[Line]
    overlaps: list[Overlap]
    # Over the closest rival. None unless two categories have been judged and one has examples.
    lead: Lead | None
    rival: Category | None

    @property
    def leader(self) -> Line | None:
        return next((line for line in self.lines if line.ceiling and line.ceiling.count), None)

    @property
    def undrawn(self) -> int:
        return self.errors - self.drawn


@dataclass(frozen=True)
class Answer:
    dev: PartAnswer
    train_dev: PartAnswer | None
    agreement: float | None
    # How many examples have more than one mark.
    doubled: int
    disputed: list[int]
    # Each reviewer's number of marks.
    marked_by: dict[str, int]

    @property
    def reviewed(self) -> int:
        return self.dev.reviewed + (self.train_dev.reviewed if self.train_dev else 0)

    @property
    def side_by_side(self) -> list[tuple[Line, Line | None]]:
        others = {it.category: it for it in self.train_dev.lines} if self.train_dev else {}
        return [(line, others.get(line.category)) for line in self.dev.lines]

    @property
    def ceilings(self) -> dict[str, list[tuple[str, Ceiling]]]:
        """By part, each category's name with its ceiling."""
        return {
            part.part: [(line.category.name, line.ceiling) for line in part.lines if line.ceiling]
            for part in (self.dev, self.train_dev)
            if part
        }


def answer_of(tally: Tally, votes: Votes | None = None) -> Answer:
    votes = votes or Votes.of(tally)
    has_train_dev = any(item.part == "train_dev" for item in votes.items)
    return Answer(
        _part(tally, votes, "dev"),
        _part(tally, votes, "train_dev") if has_train_dev else None,
        alpha(votes.yes, votes.no),
        int((votes.opinions > 1).sum()),
        votes.disputed,
        dict(Counts(map(votes.who, votes.marks))),
    )


def _part(tally: Tally, votes: Votes, part: str) -> PartAnswer:
    population = tally.populations[part]
    inside = np.array([item.part == part for item in votes.items])
    places = np.array([item.place for item in votes.items])[inside]
    reviewed = places[votes.opinions[inside] > 0]

    columns: dict[Category, Floats] = {}
    agreements: dict[Category, float | None] = {}
    counted = votes.counted[inside]
    for at, category in enumerate(votes.scheme.tickable):
        columns[category] = np.full(len(population), np.nan)
        columns[category][places] = counted[:, at]
        agreements[category] = alpha(votes.yes[:, [at]], votes.no[:, [at]])
    for category in tally.categories.filter(by_rule=True):
        columns[category] = np.isin(population.ids, category.rows).astype(float)

    counter = Counter(population)
    lines = [
        Line(it, counter.ceiling(column), agreements.get(it), population.ids[column > 0].tolist())
        for it, column in columns.items()
    ]
    lines.sort(key=_rank)
    lead = rival = None
    judged = [line for line in lines if line.ceiling]
    if len(judged) > 1 and judged[0].rows:
        first, *rest = (line.category for line in judged)
        leads = {it: counter.lead(columns[first], columns[it]) for it in rest}
        rival = next((it for it in rest if not leads[it].clear), rest[0])
        lead = leads[rival]

    held = {line.category.name: columns[line.category][reviewed] for line in lines}
    # Two ties are two reviewers who chose differently, and their halves do add up.
    pairs = (Overlap(a, b, int((held[a] + held[b] > 1).sum())) for a, b in combinations(held, 2))
    return PartAnswer(
        part=part,
        metric=population.metric,
        error=population.error_after(0.0),
        errors=len(population),
        drawn=len(places),
        reviewed=len(reviewed),
        unexplained=len(reviewed) - int(np.any([it > 0 for it in held.values()], axis=0).sum()),
        lines=lines,
        overlaps=sorted((it for it in pairs if it.examples), key=lambda it: -it.examples),
        lead=lead,
        rival=rival,
    )


def _rank(line: Line) -> tuple[float, float]:
    if line.ceiling is None:
        return np.inf, 0
    # Rounded, so that arithmetic noise does not order categories that are worth the same.
    return float(f"{line.ceiling.left.value:.10g}"), -line.ceiling.share.value
