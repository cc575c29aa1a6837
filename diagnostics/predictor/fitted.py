"""One fit: from features to quantities, or to classes and their probabilities."""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from diagnostics.predictor.bayes import Bayes
from diagnostics.predictor.compiled import (
    Floats,
    Ints,
    compiled,
    require,
    require_array,
    require_within,
)
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.features import Features
from diagnostics.predictor.layout import Layout
from diagnostics.predictor.network import Network
from diagnostics.predictor.points import Kernel, Neighbours
from diagnostics.predictor.trees import Trees


class PerLabel(msgspec.Struct, frozen=True, tag="per-label"):
    """A fit for each of several labels, with a layout of its own. It scores the chance of yes."""

    fits: tuple["Fitted", ...]

    def check(self, layout: Layout, outputs: int) -> None:
        require(len(self.fits) == outputs, "number of outputs")

    def scores(self, layout: Layout, features: Features, rows: Ints) -> Floats:
        scores = np.empty((len(rows), len(self.fits)))
        for at, fit in enumerate(self.fits):
            _, probabilities = fit.predict(features, rows)
            assert probabilities is not None
            scores[:, at] = probabilities[:, 1]
        return scores


Model = Network | Trees | Neighbours | Kernel | Bayes | PerLabel
# What a model's scores are. "log_odds" is one score, for the second of two classes.
# The last two have a score for each of several labels, which are decided separately.
Link = Literal["quantity", "log_odds", "logits", "votes", "each_log_odds", "each_chance"]

_BLOCK_ROWS = 8_192


@dataclass(frozen=True)
class Fitted:
    layout: Layout
    model: Model
    link: Link
    # The classes that had training rows, as positions among all. Any other has probability zero.
    present: Ints
    classes: int
    # A quantity is fitted in standard units, and these bring it back.
    centre: float = 0.0
    scale: float = 1.0
    # The second class is predicted above this probability. None takes the likeliest class.
    threshold: float | None = None

    @property
    def several(self) -> bool:
        """Whether it answers for several labels."""
        return self.link in ("each_log_odds", "each_chance")

    def check(self, encoder: Encoder, classes: int) -> None:
        require(self.classes == classes and (self.link == "quantity") == (classes == 0), "classes")
        require_array(self.present, np.int64, (2 if self.link == "log_odds" else -1,), "classes")
        require_within(self.present, 0, classes, "classes")
        require(len(self.present) or not classes, "classes")
        require(self.threshold is None or classes == 2, "threshold")
        require(not self.several or len(self.present) == classes, "labels")
        self.layout.check(encoder)
        outputs = 1 if self.link in ("quantity", "log_odds") else len(self.present)
        self.model.check(self.layout, outputs)
        if isinstance(self.model, PerLabel):
            for fit in self.model.fits:
                fit.check(encoder, 2)

    def predict(self, features: Features, rows: Ints) -> tuple[Floats, Floats | None]:
        """Quantities or class positions, and the probabilities of the classes."""
        if len(rows) <= _BLOCK_ROWS:
            return self.answers(self.model.scores(self.layout, features, rows))
        blocks = np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
        scores = [self.model.scores(self.layout, features, block) for block in blocks]
        return self.answers(np.concatenate(scores))

    def answers(self, scores: Floats) -> tuple[Floats, Floats | None]:
        if self.link == "quantity":
            return scores[:, 0] * self.scale + self.centre, None
        if self.several:
            # The logistic function, in a form that cannot overflow.
            chances = scores if self.link == "each_chance" else (1 + np.tanh(scores / 2)) / 2
            return (chances > 0.5).astype(np.float64), chances
        threshold = np.nan if self.threshold is None else float(self.threshold)
        return _decide(scores, self.link == "votes", self.present, self.classes, threshold)


@compiled
def _decide(
    scores: Floats, votes: bool, present: Ints, classes: int, threshold: float
) -> tuple[Floats, Floats]:
    """Of classes equally likely, the first is chosen."""
    chosen, probabilities = np.zeros(len(scores)), np.zeros((len(scores), classes))
    shares, skipped = np.zeros(len(present)), len(present) - scores.shape[1]
    for row in range(len(scores)):
        shares[0] = 0.0
        for output in range(scores.shape[1]):
            shares[skipped + output] = scores[row, output]
        highest, total, best = shares[0], 0.0, 0
        for i in range(len(shares)):
            highest = max(highest, shares[i])
        for i in range(len(shares)):
            if not votes:
                shares[i] = 1.0 if shares[i] == highest else np.exp(shares[i] - highest)
            total += shares[i]
        for i in range(len(shares)):
            probabilities[row, present[i]] = shares[i] / total
            if probabilities[row, present[i]] > probabilities[row, best]:
                best = present[i]
        chosen[row] = best if np.isnan(threshold) else probabilities[row, 1] > threshold
    return chosen, probabilities
