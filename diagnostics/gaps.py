"""The ladder of errors, and the gaps between its rungs."""

from dataclasses import dataclass

from diagnostics.estimate import Estimate
from diagnostics.goal import Reference
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.measuring import Measured
from diagnostics.report import Errors, Floor, Gaps


@dataclass(frozen=True)
class Level:
    """An error that someone or something is known to reach."""

    floor: Floor
    measured: Measured
    # For a baseline, its family.
    model: str | None = None

    @classmethod
    def stated(cls, reference: Reference) -> "Level":
        draws = Draws.exactly(reference.error)
        if reference.interval:
            draws = Draws.around(Estimate(reference.error, *reference.interval), seed=1)
        return cls(Floor("stated", reference.who), Measured.of(draws, reference.n))

    @property
    def draws(self) -> Draws:
        return self.measured.draws


@dataclass(frozen=True)
class Ladder:
    """All that a verdict rests on."""

    train: Measured | None
    train_dev: Measured | None
    dev: Measured | None
    # The Bayes proxies of the training data and of dev's data, which are often one and the same.
    reference: Level | None = None
    dev_reference: Level | None = None
    # The fixed models, on rows like the training rows that they were not fitted on.
    baselines: tuple[Level, ...] = ()
    # How much the held-out error rises with half the training rows.
    half_data_cost: Draws | None = None
    # The error of ignoring the inputs. It says what "next to nothing" is in this metric's units.
    guessing: float = 0.5
    # There is a train-dev part, even if it has no error: dev cannot stand in for it.
    dev_differs: bool = False

    @property
    def held_out(self) -> Measured | None:
        """The error on unseen rows from the training distribution."""
        return self.train_dev or (None if self.dev_differs else self.dev)

    @property
    def best_baseline(self) -> Level | None:
        return min(self.baselines, key=lambda level: level.draws.value, default=None)

    def errors(self, floor: Level | None) -> Errors:
        rungs = (floor.measured if floor else None, self.train, self.train_dev, self.dev)
        return Errors(*(rung.error if rung else None for rung in rungs))

    def gaps(self, floor: Level | None) -> Gaps:
        return Gaps(
            bias=_gap(floor.measured if floor else None, self.train),
            variance=_gap(self.train, self.held_out),
            mismatch=_gap(self.train_dev, self.dev),
        )


def _gap(lower: Measured | None, upper: Measured | None) -> Estimate | None:
    return (upper.draws - lower.draws).estimate() if lower and upper else None
