"""Whether live rows differ from dev's, as shares that a person can check: "age is above 47".

A share has drifted when its change is both beyond chance and large. The first allows for the noise
in dev itself, for rows that come in groups, and for the number of shares. The second keeps heavy
traffic from making every trifle significant. Training rows that were drawn as dev was make the
first test sharper, for the shares that do not depend on what the model learnt.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import Cell
from diagnostics.drift.labelled import Said
from diagnostics.drift.traits import Kind, Reader, Trait
from diagnostics.phrases import quoted

# The chance of a false alarm at one look. Tiny, because a team looks again and again.
RISK = 0.002
# Cohen's h, for which this is the usual line between negligible and small: 50% to 60%, 10% to 17%.
SMALLEST_EFFECT = 0.2
SMALLEST_CHANGE = 0.02
FEWEST_ROWS = 30
FEW_GROUPS = 30
QUANTILES = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
COMMONEST = 30


@dataclass(frozen=True)
class Sample:
    rows: Sequence[Mapping[str, Cell]]
    said: Sequence[Said]
    # Rows that share a number are not independent evidence: one group, or one request.
    units: NDArray[np.int64]


@dataclass(frozen=True)
class Drift:
    column: str
    kind: Kind
    # Completes "rows where ...".
    what: str
    dev: float
    live: float
    # For unseen categories, the commonest.
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Probe:
    relation: Literal["", "below", "above", "is", "has"]
    value: Any = None

    def hits(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        if self.relation == "has":
            return np.array([self.value in bag for bag in values], bool)
        if self.relation == "is":
            return np.asarray(values == self.value, bool)
        if self.relation == "below":
            return np.asarray(values < self.value)
        return np.asarray(values > (self.value or 0))

    def wording(self, trait: Trait) -> str:
        if self.relation in ("below", "above"):
            return f"{trait.phrase} {self.relation} {self.value:,.12g}"
        return f"{trait.phrase} {quoted(self.value)}" if self.relation else trait.phrase


@dataclass(frozen=True)
class _Shares:
    shares: NDArray[np.float64]
    # How many independent rows they are worth.
    rows: float
    # How many rows or groups they come from.
    units: int = 0


class Watch:
    """What dev looks like. It holds no row."""

    def __init__(self, reader: Reader, dev: Sample, alike: Sample | None = None) -> None:
        """`alike` holds training rows from dev's distribution. Its `said` is not read."""
        self.reader = reader
        # Its rows, or its groups if it has any.
        self.dev_units = len(np.unique(dev.units))
        self._rows = len(dev.rows) + len(alike.rows if alike else ())
        traits = reader.traits(dev.rows, dev.said)
        self._probes = [list(_probes(trait)) for trait in traits]
        pairs = zip(traits, self._probes, strict=True)
        self._dev = [_shares(*pair, dev.units, of_dev=True) for pair in pairs]
        # The best estimate of each share in dev's distribution.
        self._usual = list(self._dev)
        if alike:
            units = np.concatenate([dev.units, alike.units])
            for at, more in enumerate(reader.input_traits(alike.rows)):
                if more.kind != "unseen":
                    both = replace(more, values=np.concatenate([traits[at].values, more.values]))
                    self._usual[at] = _shares(both, self._probes[at], units, of_dev=True)

    def compare(self, live: Sample) -> list[Drift]:
        """Each column's largest drift of each kind, the largest first."""
        if len(live.rows) < FEWEST_ROWS:
            return []
        bar = NormalDist().inv_cdf(RISK / 2 / sum(map(len, self._probes))) ** 2
        found: list[tuple[float, Drift]] = []
        traits = self.reader.traits(live.rows, live.said)
        for trait, probes, dev, usual in zip(
            traits, self._probes, self._dev, self._usual, strict=True
        ):
            now = _shares(trait, probes, live.units)
            if not (dev.rows and now.rows):
                continue
            for probe, was, norm, share in zip(
                probes, dev.shares, usual.shares, now.shares, strict=True
            ):
                # Fewer unseen values than in dev are no trouble.
                if trait.kind == "unseen" and (share < was) == (probe.relation != "below"):
                    continue
                if not (_large(was, share) and _large(norm, share)):
                    continue
                worth = usual.rows
                if trait.kind == "missing" and not norm and (1 - share) ** usual.units < RISK:
                    # Even if whole groups lacked it this often, one of them would have been met.
                    worth = self._rows
                same_way = (share > was) == (share > norm)
                if same_way and _evidence(norm, worth, share, now.rows) > bar:
                    effect = _effect(was, share)
                    shares, what = (float(was), float(share)), probe.wording(trait)
                    examples = self._unseen(trait, live)
                    found.append((effect, Drift(trait.column, trait.kind, what, *shares, examples)))
        largest: dict[tuple[str, Kind], Drift] = {}
        for _, drift in sorted(found, key=lambda pair: -pair[0]):
            largest.setdefault((drift.column, drift.kind), drift)
        return list(largest.values())

    def _unseen(self, trait: Trait, live: Sample) -> tuple[str, ...]:
        if (trait.kind, trait.form) != ("unseen", "flag"):
            return ()
        column = next(it for it in self.reader.inputs if it.name == trait.column)
        words = self.reader.tidy(column, [row.get(column.name) for row in live.rows])
        unseen = Counter(word for word, flag in zip(words, trait.values, strict=True) if flag == 1)
        return tuple(word[:100] for word, _ in unseen.most_common(5))


def _effect(one: float, other: float) -> float:
    return 2 * abs(math.asin(one**0.5) - math.asin(other**0.5))


def _large(one: float, other: float) -> bool:
    return _effect(one, other) >= SMALLEST_EFFECT and abs(one - other) >= SMALLEST_CHANGE


def _present(trait: Trait) -> NDArray[np.bool_]:
    if trait.form in ("flag", "number"):
        return np.asarray(~np.isnan(trait.values))
    return np.array([value is not None for value in trait.values], bool)


def _probes(trait: Trait) -> Iterator[_Probe]:
    values = trait.values[_present(trait)]
    if trait.form == "flag":
        yield _Probe("")
    elif trait.form == "number" and len(values):
        cuts = np.quantile(values, QUANTILES, method="nearest").tolist()
        for relation, some in (("below", cuts[:4]), ("above", cuts[3:])):
            for cut in dict.fromkeys(some):
                yield _readable(_Probe(relation, cut), values)  # type: ignore[arg-type]
    elif trait.form == "name":
        yield from (_Probe("is", name) for name, _ in Counter(values).most_common(COMMONEST))
    elif trait.form == "words":
        words = Counter(word for bag in values for word in sorted(bag))
        yield from (_Probe("has", word) for word, _ in words.most_common(COMMONEST))


def _readable(probe: _Probe, values: NDArray[Any]) -> _Probe:
    """With the fewest digits that leave about the same rows on each side."""
    rounded = (_Probe(probe.relation, float(f"{probe.value:.{n}g}")) for n in range(3, 12))
    hits = probe.hits(values)
    return next((it for it in rounded if np.mean(it.hits(values) != hits) <= 0.005), probe)


def _shares(
    trait: Trait, probes: Sequence[_Probe], units: NDArray[np.int64], *, of_dev: bool = False
) -> _Shares:
    """Among the rows that have a value, so that a gap is reported once, as a gap."""
    present = _present(trait)
    if not (probes and present.any()):
        return _Shares(np.zeros(len(probes)), 0)
    values = trait.values[present]
    _, unit, sizes = np.unique(units[present], return_inverse=True, return_counts=True)
    counts = np.array([np.bincount(unit, probe.hits(values)) for probe in probes])
    shares = counts.sum(axis=1) / len(values)
    # Kish's design effect: how much more the units' shares vary than single rows would make them.
    varied = ((counts - np.outer(shares, sizes)) ** 2).sum(axis=1)
    alone = np.maximum(len(values) * shares * (1 - shares), 1e-9)
    effect = (varied / alone).max() * len(sizes) / max(len(sizes) - 1, 1)
    if of_dev and (len(sizes) < FEW_GROUPS or not varied.any()):
        # Dev cannot show how groups differ, so each is taken to be one row repeated.
        effect = max(effect, sizes @ sizes / len(values))
    return _Shares(shares, len(values) / max(float(effect), 1.0), len(sizes))


def _evidence(one: float, ones: float, other: float, others: float) -> float:
    """The G statistic of two shares, with Yates's correction."""
    counts = np.array([[one, 1 - one], [other, 1 - other]]) * [[ones], [others]]
    expected = np.outer([ones, others], counts.sum(axis=0)) / (ones + others)
    counts -= np.clip(counts - expected, -0.5, 0.5)
    return float(2 * (counts * np.log(counts / expected)).sum())
