"""How well people do on dev rows that they labelled blind."""

import random
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from diagnostics.estimate import PartError
from diagnostics.labels.spelling import Classes, spell, value_of
from diagnostics.predictions import Outputs, Predictions
from diagnostics.scoring import Scorer
from diagnostics.slices.weak import counts_as_error

# What one person said, by row id.
Answers = Mapping[int, str]

# A level from fewer answers has an interval too wide to measure a model against.
FEWEST_ANSWERS = 20


@dataclass(frozen=True)
class Level:
    who: str
    answered: int
    # None where the metric is undefined on the rows answered.
    error: PartError | None
    # The model, on the same rows.
    model: PartError | None

    @property
    def usable(self) -> bool:
        return self.error is not None and self.answered >= FEWEST_ANSWERS


def level_of(who: str, answers: Answers, dev: Scorer, outputs: Outputs) -> Level:
    said = _as_predictions(answers, dev.labelled.classes)
    same_rows = dev.covered_by(said)
    own = same_rows.measure(said, dev.labelled.classes)
    model = same_rows.measure(outputs.predictions, outputs.classes)
    return Level(who, len(answers), own.error if own else None, model.error if model else None)


def vote(people: Sequence[Answers], classes: Classes, *, quorum: int) -> dict[int, str]:
    """The commonest class or the median quantity, for rows with at least `quorum` answers."""
    voted = {}
    for row in sorted({row for answers in people for row in answers}):
        said = [answers[row] for answers in people if row in answers]
        if len(said) < quorum:
            continue
        if classes:
            # A tie is decided by lot. Leaving it out would leave out the hard rows.
            voted[row] = random.Random(row).choice(sorted(statistics.multimode(said)))
        else:
            voted[row] = spell(statistics.median(map(float, said)), classes)
    return voted


def only_people_got_right(answers: Answers, dev: Scorer, outputs: Outputs) -> list[int]:
    """Row ids. For a quantity: the model was far off, and people at most half as far."""
    dev = dev.covered_by(outputs.predictions)
    model, asked = dev.rows(outputs.predictions, outputs.classes), np.isin(dev.ids, list(answers))
    assert model.predicted is not None
    said = _as_predictions(answers, dev.labelled.classes).of(dev.ids[asked])
    allowed = 0 if model.classes else np.abs(model.predicted - model.actual)[asked] / 2
    right = np.abs(said.values - model.actual[asked]) <= allowed
    return list(said.ids[right & counts_as_error(model)[asked]].tolist())


def _as_predictions(answers: Answers, classes: Classes) -> Predictions:
    ids = sorted(answers)
    values = [value_of(answers[row], classes) for row in ids]
    return Predictions(np.array(ids, np.int64), np.array(values, np.float64))
